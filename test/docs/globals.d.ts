// What a code block in the docs may use without declaring it.
declare const renderer: import('three').WebGLRenderer;
declare const scene: import('three').Scene;
declare const camera: import('three').PerspectiveCamera;
declare const player: import('three').Object3D;
declare const ground: import('three').Object3D;
declare const loader: import('three/addons/loaders/GLTFLoader.js').GLTFLoader;
declare const gltf: import('three/addons/loaders/GLTFLoader.js').GLTF;
declare const wardrobe: import('three-parka').Wardrobe;
declare const crowd: import('three-parka').Crowd;
declare const snow: import('three-parka/snow').Snow;
declare const world: import('bitecs').World;
declare const id: number;
declare const dt: number;
