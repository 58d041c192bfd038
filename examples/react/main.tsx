// In React Three Fiber, an effect creates and disposes the crowd and the snow, and each character is a component.
import { Canvas, type ThreeElements, useFrame, useThree } from '@react-three/fiber';
import { createContext, type ReactNode, StrictMode, Suspense, use, useEffect, useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
import type { Group, Mesh } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { bakeWardrobe, type Crowd, createCrowd } from 'three-parka';
import { createSnow, type Snow } from 'three-parka/snow';

const wardrobePromise = new GLTFLoader().loadAsync('../wardrobe.glb').then((gltf) => bakeWardrobe(gltf));
const CrowdContext = createContext<Crowd | null>(null);

function SnowScene({ children }: { children: ReactNode }) {
  const wardrobe = use(wardrobePromise);
  const { gl: renderer, scene } = useThree();
  const ground = useRef<Mesh>(null);
  const [parka, setParka] = useState<{ crowd: Crowd; snow: Snow }>();

  useEffect(() => {
    const crowd = createCrowd({ renderer, scene, wardrobe });
    const mesh = ground.current as Mesh;
    const snow = createSnow({ renderer, scene, world: crowd.world, ground: mesh, follow: mesh, depth: 0.15 });
    setParka({ crowd, snow });
    return () => {
      snow.dispose();
      crowd.dispose();
    };
  }, [renderer, scene, wardrobe]);

  useFrame(({ camera }, dt) => {
    parka?.crowd.update(dt, camera);
    parka?.snow.update(dt);
  });

  return (
    <>
      <mesh ref={ground} rotation-x={-Math.PI / 2}>
        <circleGeometry args={[40]} />
      </mesh>
      {parka && <CrowdContext value={parka.crowd}>{children}</CrowdContext>}
    </>
  );
}

/** A character that follows the world transform of its group. */
function Character({ clip, ...groupProps }: { clip: string } & ThreeElements['group']) {
  const crowd = use(CrowdContext) as Crowd;
  const group = useRef<Group>(null);
  useEffect(() => {
    const id = crowd.spawn({ position: [0, 0, 0], clip, stomper: true });
    crowd.follow(id, group.current);
    return () => crowd.despawn(id);
  }, [crowd, clip]);
  return <group ref={group} {...groupProps} />;
}

function Ring({ radius, count }: { radius: number; count: number }) {
  const ring = useRef<Group>(null);
  const speed = use(wardrobePromise).clips.find((clip) => clip.name === 'walk')?.groundSpeed ?? 0;
  useFrame((_, dt) => ring.current?.rotateY((speed * dt) / radius), -1);
  const angles = Array.from({ length: count }, (_, i) => (2 * Math.PI * i) / count);
  return (
    <group ref={ring}>
      {angles.map((angle) => (
        <group key={angle} rotation-y={angle}>
          <Character clip="walk" position-z={radius} rotation-y={Math.PI / 2} />
        </group>
      ))}
    </group>
  );
}

createRoot(document.body.appendChild(document.createElement('main'))).render(
  <StrictMode>
    <Canvas shadows="percentage" flat camera={{ position: [0, 3.5, 7], fov: 45 }} style={{ height: '100vh' }}>
      <color attach="background" args={[0x9db8d9]} />
      <hemisphereLight args={[0xb8ccf0, 0x8890a0, 1.6]} />
      <directionalLight castShadow intensity={2} position={[-6, 5, 3]} shadow-normalBias={0.03} />
      <Suspense>
        <SnowScene>
          <Character clip="idle" />
          <Ring radius={3} count={12} />
        </SnowScene>
      </Suspense>
    </Canvas>
  </StrictMode>,
);
