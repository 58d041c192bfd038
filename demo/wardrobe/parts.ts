import { MathUtils, Vector3 } from 'three';
import type { PartName, Slot } from '../src/outfits.ts';
import { createBeanie, createEarmuffs, createFurHood, createScarf } from './accessories.ts';
import type { BaseCharacter } from './base-character.ts';
import * as fabrics from './fabrics.ts';
import {
  compressGarment,
  createGarmentFitter,
  type Garment,
  offsetGarment,
  resolvePenetration,
  transferWeights,
} from './garment-fitting.ts';
import { getDiffuseMapPath, readProxy } from './makehuman.ts';
import {
  displaceSurface,
  filterComponents,
  filterTriangles,
  type SkinnedSurface,
  type Surface,
  smoothSurface,
  subdivideSurface,
} from './surface.ts';
import type { MaterialSpec } from './textures.ts';

export interface Part {
  /** Parts with identical geometry share one surface. */
  surface: SkinnedSurface;
  material: MaterialSpec;
  hides?: PartName[];
}

/** Each slot's layer index, from the skin outward. */
export const SLOT_LAYERS: Record<Slot, number> = {
  body: 0,
  eyes: 1,
  brows: 1,
  gloves: 1,
  trousers: 1,
  boots: 2,
  top: 2,
  coat: 3,
  scarf: 4,
  hair: 5,
  glasses: 5,
  hat: 6,
};

const { smoothstep } = MathUtils;
const extendsBelow = (y: number) => (points: Vector3[]) => points.some((point) => point.y < y);
const hasSleeves = (points: Vector3[]) => points.some(({ x }) => x > 0.4);
const HEAD_WEIGHT_TRANSFERS = { neck: 'head', upperChest: 'head' };

/** Generates all garment surfaces from the skin outward, each outside every garment that can be worn beneath it. */
function generateGarments({ baseShapes, body }: BaseCharacter) {
  const fitToBody = createGarmentFitter(body);
  const readGarment = (name: string) => readProxy(`clothes/${name}`, baseShapes);
  const skin = fitToBody(body);
  const layerOver = (garment: Garment, ...innerGarments: Garment[]) =>
    resolvePenetration(resolvePenetration(garment, [skin, ...innerGarments]), [skin, ...innerGarments]);
  const fitTightly = (surface: Surface, maxHeight: number) => compressGarment(fitToBody(surface), maxHeight, () => 1);

  const hands = filterTriangles(
    body,
    (i) => Math.abs(body.shapes[0][i].x) > 0.3 && fabrics.getNeckDistance(body.shapes[0][i]) > 0.53,
  );
  const gloves = fitToBody(displaceSurface(hands, (_, normal) => normal.multiplyScalar(0.004)));

  const fitTrousers = (garment: Garment) =>
    layerOver(compressGarment(garment, 0.008, ({ y }) => 1 - smoothstep(y, 0.3, 0.5) + smoothstep(y, 0.8, 0.9)));
  const legs = {
    slim: offsetGarment(
      fitTrousers(fitToBody(filterComponents(readGarment('Tightjeans'), extendsBelow(0.5)))),
      () => 0.002,
    ),
    jeans: fitTrousers(fitToBody(filterComponents(readGarment('male_casualsuit02'), extendsBelow(0.5)))),
    wool: fitTrousers(fitToBody(filterComponents(readGarment('male_elegantsuit01'), extendsBelow(0.5)))),
  };
  const trousers = Object.values(legs);

  const tallBoots = readGarment('WinterBoots');
  const lowBoots = displaceSurface(tallBoots, ({ y }) => new Vector3(0, -0.5 * Math.max(0, y - 0.14), 0));
  const shoes = filterComponents(readGarment('shoes02'), extendsBelow(0.03));
  const boots = {
    tall: resolvePenetration(fitToBody(tallBoots), trousers),
    low: resolvePenetration(fitToBody(lowBoots), trousers),
    shoes: resolvePenetration(fitToBody(shoes), trousers),
  };

  const jumper = filterComponents(readGarment('male_casualsuit02'), hasSleeves);
  const sweater = layerOver(fitTightly(smoothSurface(jumper, 4), 0.014), ...trousers, gloves);
  const shirt = layerOver(
    fitTightly(filterComponents(readGarment('male_casualsuit03'), hasSleeves), 0.012),
    ...trousers,
    gloves,
  );
  const tee = layerOver(
    fitTightly(
      filterComponents(readGarment('male_casualsuit04'), (points) => points.some(({ y }) => y > 1.3)),
      0.012,
    ),
    ...trousers,
  );

  const layerOverTops = (garment: Garment) => layerOver(garment, ...trousers, sweater, shirt, tee);
  const shell = layerOverTops(
    fitTightly(
      displaceSurface(smoothSurface(jumper, 24), ({ y }) => new Vector3(0, -0.03 * (1 - smoothstep(y, 0.85, 1)), 0)),
      0.03,
    ),
  );
  const coats = {
    long: transferWeights(
      offsetGarment(
        layerOverTops(compressGarment(fitToBody(readGarment('Coat')), 0.016, ({ y }) => smoothstep(y, 1.36, 1.42))),
        ({ y }) => 0.012 - 0.009 * smoothstep(y, 0.85, 1.2),
      ),
      { leftLowerLeg: 'leftUpperLeg', rightLowerLeg: 'rightUpperLeg' },
    ),
    field: layerOverTops(fitToBody(filterComponents(readGarment('male_casualsuit05'), hasSleeves))),
    shell: layerOverTops(
      fitToBody(displaceSurface(smoothSurface(shell, 4), (_, normal) => normal.multiplyScalar(0.003))),
    ),
    puffer: fitToBody(
      displaceSurface(smoothSurface(subdivideSurface(shell), 10), (point, normal) =>
        normal.multiplyScalar(0.011 * fabrics.getQuiltHeight(point)),
      ),
    ),
  };

  // Loops around the neck may intersect a collar. Only geometry below the collar must be outside the coat.
  const coatTorsos = [coats.field, coats.puffer].map((coat) =>
    fitToBody(filterTriangles(coat, (i) => coat.shapes[0][i].y < 1.36)),
  );
  const layerOverCoats = (garment: Garment) =>
    transferWeights(resolvePenetration(garment, coatTorsos), { head: 'neck' });
  const neckwear = {
    scarf: layerOverCoats(fitToBody(createScarf({ hasTail: true }))),
    snood: layerOverCoats(fitToBody(createScarf({ hasTail: false }))),
    hood: layerOverCoats(fitToBody(createFurHood())),
  };

  // Flatten the hair at the crown, so that each hat fits over most hairstyles.
  const getTrimOffset = ({ x, y }: Vector3) =>
    new Vector3(-x * 0.25 * (1 - smoothstep(y, 1.25, 1.5)), Math.max(0, 1.42 - y) * 0.4, 0);
  const fitHair = (name: string, maxHeight = 0.01) =>
    resolvePenetration(
      compressGarment(
        fitToBody(displaceSurface(readProxy(`hair/${name}`, baseShapes), getTrimOffset)),
        maxHeight,
        ({ y, z }) => smoothstep(y - 0.36 * z, 1.5, 1.555),
      ),
      coatTorsos,
    );
  const hairs = {
    bob02: fitHair('bob02'),
    long01: fitHair('long01'),
    Braid01: fitHair('Braid01'),
    short01: fitHair('short01'),
    short02: fitHair('short02'),
    short03: fitHair('short03'),
    short04: fitHair('short04'),
  };
  const fitToHead = (surface: Surface) => transferWeights(fitToBody(surface), HEAD_WEIGHT_TRANSFERS);
  const fitBrimmedHat = (name: string, offsetY: number) =>
    fitToHead(displaceSurface(readGarment(name), ({ x, z }) => new Vector3(x * 0.1, offsetY, (z - 0.045) * 0.08)));

  return {
    gloves,
    legs,
    boots,
    sweater,
    shirt,
    tee,
    coats,
    neckwear,
    hairs: { ...hairs, ponytail01: fitHair('ponytail01', 1), afro01: fitHair('afro01', 1) },
    hats: {
      beanie: fitToHead(createBeanie({ hasBobble: false })),
      bobble: fitToHead(createBeanie({ hasBobble: true })),
      fedora: fitBrimmedHat('fedora', 0.008),
      felt: fitBrimmedHat('Fishing_Hat_01', 0.005),
      earmuffs: fitToHead(createEarmuffs()),
    },
    fitFaceItem: (path: string) => fitToHead(readProxy(path, baseShapes)),
  };
}

export function createParts(character: BaseCharacter): Record<PartName, Part> {
  const { gloves, legs, boots, sweater, shirt, tee, coats, neckwear, hairs, hats, fitFaceItem } =
    generateGarments(character);
  const createSkinPart = (name: string, file: string, skinTone: number[]): Part => ({
    surface: character.body,
    material: {
      size: 512,
      diffuseMap: `skins/${name}/textures/${file}.png`,
      fabric: fabrics.createSkinFabric(skinTone),
      roughness: 0.65,
    },
  });
  const createTexturedPart = (surface: SkinnedSurface, item: string, material?: Partial<MaterialSpec>): Part => ({
    surface,
    material: { size: 512, diffuseMap: getDiffuseMapPath(item), ...material },
  });
  const createProceduralPart = (
    surface: SkinnedSurface,
    fabric: fabrics.Fabric,
    material?: Partial<MaterialSpec>,
  ): Part => ({
    surface,
    material: { size: 512, fabric, ...material },
  });
  const createHairPart = (name: keyof typeof hairs) =>
    createTexturedPart(hairs[name], `hair/${name}`, {
      grayscaleContrast: 0.2,
      alphaCutoff: 0.4,
      doubleSided: !/short|afro/.test(name),
      roughness: 0.8,
    });
  const createBrowPart = (item: string) =>
    createTexturedPart(fitFaceItem(item), item, { size: 256, fabric: () => 0.6, alphaCutoff: 0.15 });
  const toHatPart = (part: Part): Part => ({
    ...part,
    material: { ...part.material, size: 256 },
    hides: ['Afro', 'Ponytail'],
  });
  const getOcclusionOptions = (suit: string) => ({
    occlusionMap: `proxies/clothes/${suit}/textures/${suit}_ao.png`,
  });
  const knitOcclusion = getOcclusionOptions('male_casualsuit02');
  const createLongCoatPart = (material: Partial<MaterialSpec>) =>
    createTexturedPart(coats.long, 'clothes/Coat', { doubleSided: true, ...material });

  return {
    FairWoman: createSkinPart('young_caucasian_female', 'young_lightskinned_female_diffuse', [0.9, 0.82, 0.77]),
    OliveWoman: createSkinPart('young_asian_female', 'young_lightskinned_female_diffuse3', [0.82, 0.73, 0.62]),
    DarkWoman: createSkinPart('young_african_female', 'young_darkskinned_female_diffuse', [1.15, 1.15, 1.15]),
    FairMan: createSkinPart('middleage_caucasian_male', 'middleage_lightskinned_male_diffuse', [0.9, 0.86, 0.85]),
    OliveMan: createSkinPart('young_asian_male', 'young_lightskinned_male_diffuse3', [0.8, 0.75, 0.68]),
    DarkMan: createSkinPart('young_african_male', 'young_darkskinned_male_diffuse', [1.12, 1.12, 1.12]),
    Eyes: {
      surface: fitFaceItem('eyes/Low-Poly'),
      material: {
        size: 128,
        diffuseMap: 'proxies/eyes/Low-Poly/textures/brown_eye.png',
        fabric: fabrics.shadeIris,
        roughness: 0.3,
      },
    },
    FullBrows: createBrowPart('eyebrows/eyebrow001'),
    FineBrows: createBrowPart('eyebrows/eyebrow010'),
    Gloves: createProceduralPart(gloves, fabrics.shadePlain, { size: 128 }),
    SlimJeans: createTexturedPart(legs.slim, 'clothes/Tightjeans', { grayscaleContrast: 0.09 }),
    Jeans: createTexturedPart(legs.jeans, 'clothes/male_casualsuit02', { grayscaleContrast: 0.1 }),
    WoolTrousers: createProceduralPart(legs.wool, fabrics.shadePlain, { size: 256 }),
    SheepskinBoots: createTexturedPart(boots.tall, 'clothes/WinterBoots', {
      size: 256,
      fabric: fabrics.shadeSheepskin,
    }),
    TallBoots: createTexturedPart(boots.tall, 'clothes/WinterBoots', {
      size: 256,
      grayscaleContrast: 0.12,
      roughness: 0.55,
    }),
    SnowBoots: createTexturedPart(boots.low, 'clothes/WinterBoots', { size: 256, grayscaleContrast: 0.15 }),
    WalkingShoes: createTexturedPart(boots.shoes, 'clothes/shoes02', { size: 256, grayscaleContrast: 0.12 }),
    RedNordicSweater: createProceduralPart(
      sweater,
      fabrics.createNordicFabric([176, 34, 40], [244, 238, 226]),
      knitOcclusion,
    ),
    CreamNordicSweater: createProceduralPart(
      sweater,
      fabrics.createNordicFabric([238, 230, 212], [36, 54, 92]),
      knitOcclusion,
    ),
    CableSweater: createProceduralPart(sweater, fabrics.shadeCableKnit, knitOcclusion),
    StripedSweater: createProceduralPart(sweater, fabrics.shadeStripes, knitOcclusion),
    FlannelShirt: createProceduralPart(shirt, fabrics.shadePlaid, getOcclusionOptions('male_casualsuit03')),
    LinenShirt: createProceduralPart(shirt, fabrics.shadePlain, {
      size: 256,
      ...getOcclusionOptions('male_casualsuit03'),
    }),
    Tee: createProceduralPart(tee, fabrics.shadePlain, { size: 256, ...getOcclusionOptions('male_casualsuit04') }),
    StripedTee: createProceduralPart(tee, fabrics.shadeStripes, getOcclusionOptions('male_casualsuit04')),
    RedFurTrimmedCoat: createLongCoatPart({ fabric: fabrics.createFurTrimmedFabric([190, 36, 42]) }),
    NavyFurTrimmedCoat: createLongCoatPart({ fabric: fabrics.createFurTrimmedFabric([44, 68, 116]) }),
    WoolCoat: createLongCoatPart({ grayscaleContrast: 0.04 }),
    Parka: createTexturedPart(coats.field, 'clothes/male_casualsuit05', {
      grayscaleContrast: 0.09,
      ...getOcclusionOptions('male_casualsuit05'),
    }),
    PufferJacket: createProceduralPart(coats.puffer, fabrics.shadeQuilted, { roughness: 0.5 }),
    SkiJacket: createProceduralPart(coats.shell, fabrics.shadePaneled, { roughness: 0.6, ...knitOcclusion }),
    Scarf: createProceduralPart(neckwear.scarf, fabrics.shadePlain, { size: 256 }),
    StripedScarf: createProceduralPart(neckwear.scarf, fabrics.shadeBanded, { size: 256 }),
    Snood: createProceduralPart(neckwear.snood, fabrics.shadeRibbed, { size: 256 }),
    FurHood: createProceduralPart(neckwear.hood, fabrics.shadeFur, { size: 256 }),
    Bob: createHairPart('bob02'),
    LongHair: createHairPart('long01'),
    Braid: createHairPart('Braid01'),
    Ponytail: createHairPart('ponytail01'),
    Afro: createHairPart('afro01'),
    TousledHair: createHairPart('short01'),
    CroppedHair: createHairPart('short02'),
    SideParting: createHairPart('short03'),
    SweptBackHair: createHairPart('short04'),
    Sunglasses: createTexturedPart(fitFaceItem('clothes/glasses'), 'clothes/glasses', { size: 128, roughness: 0.25 }),
    Beanie: toHatPart(createProceduralPart(hats.beanie, fabrics.shadeRibbed)),
    BobbleHat: toHatPart(createProceduralPart(hats.bobble, fabrics.shadeBanded)),
    Fedora: toHatPart(createTexturedPart(hats.fedora, 'clothes/fedora', { grayscaleContrast: 0.08 })),
    FeltHat: toHatPart(createTexturedPart(hats.felt, 'clothes/Fishing_Hat_01', { grayscaleContrast: 0.1 })),
    Earmuffs: createProceduralPart(hats.earmuffs, fabrics.shadePlain, { size: 128 }),
  };
}
