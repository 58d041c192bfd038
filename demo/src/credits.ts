/** The authors of the wardrobe's source assets. All assets were refitted, simplified and recolored. */
const CREDITS = [
  {
    assets: 'Bodies, skins, hair, jeans, shirts, jackets, shoes and fedora',
    author: 'the MakeHuman team',
    license: 'CC0',
  },
  { assets: 'Long coat, boots, slim jeans and sunglasses', author: 'punkduck', license: 'CC BY 3.0' },
  { assets: 'Felt hat', author: 'Mindfront', license: 'CC BY 4.0' },
  { assets: 'Animations', author: 'Quaternius', license: 'CC0' },
];

export const CREDITS_TEXT = `${CREDITS.map(({ assets, author, license }) => `${assets} by ${author} (${license})`).join('. ')}. All adapted.`;
