import { MeshoptEncoder } from 'meshoptimizer/encoder';
import { Sphere } from 'three';
import { getWalkClip, loadCharacterSet } from '../scene/character-set.ts';
import type { BaselineAsset, MatchCriterion, MaterialFlags } from './asset.ts';
import { packAtlas } from './atlas.ts';
import { createOutfitModel, readGarment } from './garments.ts';
import { matchLods } from './match-lods.ts';
import { findMedianAppearance } from './median-appearance.ts';
import { mergeGarments } from './merge.ts';
import { bakeSkinningMatrices, readRig } from './rig.ts';

const getSortKey = ({ alphaTested, doubleSided }: MaterialFlags) => 2 * Number(alphaTested) + Number(doubleSided);

export async function prepareAsset(modelUrls: string[]): Promise<BaselineAsset> {
  await MeshoptEncoder.ready;
  const characterSet = await loadCharacterSet(modelUrls);
  const appearance = findMedianAppearance(characterSet);
  const { outfit, scale } = appearance;
  const { scene, meshes } = createOutfitModel(characterSet, appearance);
  scene.scale.setScalar(scale);
  scene.updateMatrixWorld();
  const { rig, nodes } = readRig(scene, meshes, characterSet.source.walkClip);
  const garments = meshes.map((mesh) => readGarment(mesh, nodes));
  const matchedLods = await matchLods(characterSet, appearance, garments);
  const atlas = packAtlas(garments);

  const garmentKeys = garments.map(({ flags }) => getSortKey(flags));
  const materialKeys = [...new Set(garmentKeys)].sort((a, b) => a - b);
  const materialIndices = garmentKeys.map((key) => materialKeys.indexOf(key));
  const createLods = (match: MatchCriterion) =>
    matchedLods
      .filter((lod, i) => lod[match] !== matchedLods[i - 1]?.[match])
      .map(({ [match]: { indices }, maxScreenHeight }) => {
        const geometries = garments.map((garment, i) => ({ ...garment, indices: indices[i] }));
        return mergeGarments(geometries, materialIndices, maxScreenHeight);
      });

  const walkingModel = createOutfitModel(characterSet, appearance, 0.3 * getWalkClip(characterSet).duration);
  const { center, radius } = walkingModel.boundingBox.getBoundingSphere(new Sphere());
  return {
    outfit,
    height: characterSet.wardrobe.height * scale,
    centerHeight: center.y * scale,
    radius: (radius + Math.hypot(center.x, center.z)) * scale,
    rig,
    bakedFrames: bakeSkinningMatrices(rig),
    materials: materialKeys.map((key) => garments[garmentKeys.indexOf(key)].flags),
    atlas,
    lods: { error: createLods('error'), triangles: createLods('triangles') },
    lodComparisons: matchedLods.map(({ comparison }) => comparison),
  };
}
