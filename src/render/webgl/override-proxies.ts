import type { Material, Mesh, WebGLRenderer } from 'three';
import { createMaterialProxy } from '../compat/material-proxy.ts';
import { applyPatch, type ShaderPatch } from './patch-material.ts';

export interface OverrideProxies {
  /** Replaces the mesh's `onBeforeRender` and `onAfterRender`. To add a callback, wrap the ones that it sets. */
  attach(mesh: Mesh): void;
  dispose(): void;
}

/**
 * Keeps `patch` in effect on meshes that are drawn with `scene.overrideMaterial` or a swapped material, as in AO, outline
 * and bloom passes. three's draw of the mesh gets an empty range, and the mesh is drawn with a patched proxy instead.
 */
export function createOverrideProxies(cacheKey: string, patch: ShaderPatch): OverrideProxies {
  const proxies = new Map<Material, Material>();
  let drawRangeCount = 0;

  function releaseProxy({ target }: { target: Material }): void {
    target.removeEventListener('dispose', releaseProxy);
    proxies.get(target)?.dispose();
    proxies.delete(target);
  }

  function getProxy(override: Material): Material {
    let proxy = proxies.get(override);
    if (!proxy) {
      proxy = applyPatch(createMaterialProxy(override), override, cacheKey, patch);
      proxies.set(override, proxy);
      override.addEventListener('dispose', releaseProxy);
    }
    return proxy;
  }

  return {
    attach(mesh) {
      const meshMaterial = mesh.material;
      mesh.onBeforeRender = (_renderer, _scene, _camera, geometry, material) => {
        if (material === meshMaterial) return;
        drawRangeCount = geometry.drawRange.count;
        geometry.drawRange.count = -1;
      };
      mesh.onAfterRender = (renderer: WebGLRenderer, scene, camera, geometry, material) => {
        if (material === meshMaterial) return;
        geometry.drawRange.count = drawRangeCount;
        renderer.renderBufferDirect(camera, scene, geometry, getProxy(material), mesh, null as never);
      };
    },
    dispose() {
      for (const target of proxies.keys()) releaseProxy({ target });
    },
  };
}
