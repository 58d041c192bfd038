/** Vitest browser commands, which run in Node: Chrome records a trace between the two. */
export const traceCommands = {
  startTrace: ({ page, context }) => context.browser().startTracing(page, { categories: ['devtools.timeline'] }),

  /** Returns the trace's `console.timeStamp` spans. */
  async endTrace({ context }) {
    const { traceEvents } = JSON.parse(await context.browser().stopTracing());
    return traceEvents.filter((event) => event.name === 'TimeStamp').map((event) => event.args.data);
  },
};
