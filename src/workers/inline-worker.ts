// The build inlines the worker's code here as a string, so an application's bundler need not resolve a worker file.
export { default as InlineWorker } from './worker.ts?worker&inline';
