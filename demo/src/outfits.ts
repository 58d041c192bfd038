import { createRandom, pickRandom } from './random.ts';

/** The body's morph targets, with weights in [0, 1]. Every part has all four. */
export const MORPH_TARGET_NAMES = ['feminine', 'masculine', 'heavy', 'slim'] as const;

/** The wardrobe's part names, by slot. */
export const PARTS_BY_SLOT = {
  body: ['FairWoman', 'OliveWoman', 'DarkWoman', 'FairMan', 'OliveMan', 'DarkMan'],
  eyes: ['Eyes'],
  brows: ['FineBrows', 'FullBrows'],
  gloves: ['Gloves'],
  trousers: ['Jeans', 'SlimJeans', 'WoolTrousers'],
  boots: ['SheepskinBoots', 'TallBoots', 'SnowBoots', 'WalkingShoes'],
  top: [
    'RedNordicSweater',
    'CreamNordicSweater',
    'CableSweater',
    'StripedSweater',
    'FlannelShirt',
    'LinenShirt',
    'Tee',
    'StripedTee',
  ],
  coat: ['RedFurTrimmedCoat', 'NavyFurTrimmedCoat', 'WoolCoat', 'Parka', 'PufferJacket', 'SkiJacket'],
  scarf: ['Scarf', 'StripedScarf', 'Snood', 'FurHood'],
  hair: ['Bob', 'LongHair', 'Braid', 'Ponytail', 'Afro', 'TousledHair', 'CroppedHair', 'SideParting', 'SweptBackHair'],
  glasses: ['Sunglasses'],
  hat: ['BobbleHat', 'Beanie', 'Fedora', 'FeltHat', 'Earmuffs'],
} as const;

export type Climate = 'cold' | 'warm';
export type Slot = keyof typeof PARTS_BY_SLOT;
export type PartName = (typeof PARTS_BY_SLOT)[Slot][number];

/** A subset of the options of `crowd.spawn`. Tints are sRGB, as 0xRRGGBB. */
export interface Appearance {
  outfit: string[];
  tints: Record<string, number>;
  shape: Record<string, number>;
  scale: number;
}

/** Whether the texture of `part` has its final colors. Other garments are light gray, and need a tint. */
export const isPrecolored = (part: string) => /Nordic|Fur|Sheepskin/.test(part);

const BRIGHT_COLORS = [
  0xc9352e, 0xe08a2e, 0xf0c040, 0x1f8fa3, 0x3a6cc4, 0x6fa8d8, 0x2f9160, 0xc2457c, 0x7a5cb0, 0xe4e2de,
];
const MUTED_COLORS = [0x32466f, 0x667446, 0xc19058, 0x7d2432, 0x41454e, 0x24564c, 0x9a6040, 0xc4bdb0];
const DENIM_COLORS = [0x43587e, 0x5a7ba8, 0x44464f, 0x686c76, 0x7d6c56];
const LINEN_COLORS = [0xf4efe4, 0xd9cdb8, 0xa89a78];
const LEATHER_COLORS = [0x3a3432, 0x5c4332, 0x86603c, 0x4a4d55];
const DARK_HAIR_COLORS = [0x2d2725, 0x3c2e27, 0x4f3a2c];
const ALL_HAIR_COLORS = [...DARK_HAIR_COLORS, 0x6b4526, 0x96482a, 0xb98f55, 0xe0c088, 0xaaa69f];

export const NO_TINT = 0xffffff;

/** The player wears the most saturated colors, to stand out in the crowd. */
export function createPlayerAppearance(climate: Climate = 'cold'): Appearance {
  const tintsByClimate = {
    cold: {
      SheepskinBoots: NO_TINT,
      Gloves: 0x3a3432,
      CreamNordicSweater: NO_TINT,
      Parka: 0xe8442a,
      FurHood: NO_TINT,
      BobbleHat: 0xf5b82e,
    },
    warm: { WalkingShoes: 0x86603c, LinenShirt: 0xe8442a, Fedora: 0xf4efe4, Sunglasses: NO_TINT },
  };
  const tints = { FineBrows: 0x6b4526, Braid: 0x8a5a30, SlimJeans: 0x43587e, ...tintsByClimate[climate] };
  return { outfit: ['FairWoman', 'Eyes', ...Object.keys(tints)], tints, shape: { feminine: 1, slim: 0.3 }, scale: 1 };
}

/**
 * Returns an appearance with one main color, one accent color, and neutral colors elsewhere. Deterministic in `seed`.
 */
export function createRandomAppearance(seed: number, climate: Climate = 'cold'): Appearance {
  const random = createRandom(seed);
  const drawBoolean = (probability: number) => random() < probability;
  const isWoman = drawBoolean(0.5);
  const bodyMass = random() + random() - 0.9;
  const appearance: Appearance = {
    outfit: [],
    tints: {},
    shape: {
      [isWoman ? 'feminine' : 'masculine']: 0.8 + 0.2 * random(),
      [bodyMass > 0 ? 'heavy' : 'slim']: Math.min(1, Math.abs(bodyMass)),
    },
    scale: (isWoman ? 0.95 : 1.02) + 0.08 * random(),
  };
  const equipPart = (choices: readonly PartName[], palette?: number[]) => {
    const part = pickRandom(random, choices);
    appearance.outfit.push(part);
    if (palette && !isPrecolored(part)) appearance.tints[part] = pickRandom(random, palette);
    return part;
  };

  const body = equipPart(isWoman ? PARTS_BY_SLOT.body.slice(0, 3) : PARTS_BY_SLOT.body.slice(3));
  const hairPalette = [pickRandom(random, body.startsWith('Fair') ? ALL_HAIR_COLORS : DARK_HAIR_COLORS)];
  const hairstyles = isWoman ? PARTS_BY_SLOT.hair.slice(0, 4) : PARTS_BY_SLOT.hair.slice(5);
  const hair = equipPart(body.startsWith('Dark') && drawBoolean(0.3) ? ['Afro'] : hairstyles, hairPalette);
  equipPart(PARTS_BY_SLOT.eyes);
  equipPart([isWoman ? 'FineBrows' : 'FullBrows'], hairPalette);
  const trouserPalette = climate === 'warm' && drawBoolean(0.5) ? LINEN_COLORS : DENIM_COLORS;
  equipPart(isWoman ? ['SlimJeans', 'Jeans'] : ['Jeans', 'WoolTrousers'], trouserPalette);

  const [mainPalette, contrastPalette] = drawBoolean(0.55)
    ? [BRIGHT_COLORS, MUTED_COLORS]
    : [MUTED_COLORS, BRIGHT_COLORS];
  const accentPalette = [pickRandom(random, contrastPalette)];
  const isHatExcluded = hair === 'Afro' || hair === 'Ponytail';
  if (climate === 'warm') {
    equipPart(['WalkingShoes'], drawBoolean(0.4) ? LINEN_COLORS : LEATHER_COLORS);
    equipPart(
      PARTS_BY_SLOT.top.slice(5),
      trouserPalette === DENIM_COLORS && drawBoolean(0.5) ? LINEN_COLORS : BRIGHT_COLORS,
    );
    if (drawBoolean(0.16)) equipPart(['WoolCoat', 'Parka'], LINEN_COLORS);
    if (drawBoolean(0.5)) equipPart(PARTS_BY_SLOT.glasses);
    if (!isHatExcluded && drawBoolean(0.6)) equipPart(['Fedora', 'FeltHat'], LINEN_COLORS);
    return appearance;
  }

  equipPart(isWoman ? PARTS_BY_SLOT.boots.slice(0, 3) : ['SnowBoots'], LEATHER_COLORS);
  const coat =
    drawBoolean(0.84) &&
    equipPart(isWoman && drawBoolean(0.25) ? PARTS_BY_SLOT.coat.slice(0, 2) : PARTS_BY_SLOT.coat.slice(2), mainPalette);
  equipPart(PARTS_BY_SLOT.top.slice(0, coat ? 5 : 4), coat ? contrastPalette : mainPalette);
  if (coat === 'Parka' && drawBoolean(0.6)) equipPart(['FurHood']);
  else if (drawBoolean(coat === 'PufferJacket' || coat === 'SkiJacket' ? 1 : 0.5))
    equipPart(PARTS_BY_SLOT.scarf.slice(0, 3), accentPalette);
  if (drawBoolean(0.8)) equipPart(PARTS_BY_SLOT.gloves, drawBoolean(0.5) ? accentPalette : LEATHER_COLORS);
  if (drawBoolean(0.1)) equipPart(PARTS_BY_SLOT.glasses);
  if (isHatExcluded) {
    if (drawBoolean(0.4)) equipPart(['Earmuffs'], accentPalette);
  } else if (coat === 'WoolCoat' && drawBoolean(0.6)) equipPart(['Fedora', 'FeltHat'], LEATHER_COLORS);
  else if (drawBoolean(0.65)) equipPart(['BobbleHat', 'Beanie'], accentPalette);
  return appearance;
}
