import { type Material, Matrix3, type Texture } from 'three';

/** The members of a TSL node that are read here, declared to avoid importing `three/webgpu`. */
export interface MaterialNode {
  type: string;
  value?: Texture;
  uvNode?: MaterialNode | null;
  isTextureNode?: boolean;
  /** The function, if this node is a call. Its body is unknown until it is built. */
  shaderNode?: { once: boolean; layout: object | null };
  getAttributeName?(): string;
  getChildren(): Iterable<MaterialNode>;
}

/** Surface detail that merged LODs omit, as they omit normal maps. */
export const DETAIL_NODES = ['normalNode', 'clearcoatNormalNode', 'aoNode'];

const IDENTITY = new Matrix3();

/** Returns the nodes that a merged draw of `material` retains, with their property names. */
export const getRetainedNodes = (material: Material): [string, MaterialNode][] =>
  Object.entries(material).filter(([name, value]) => value?.isNode && !DETAIL_NODES.includes(name));

/** Returns the texture node that `colorNode` samples at the mesh's UVs, if it reads no other mesh data. */
export function findColorTextureNode(material: Material): MaterialNode | null {
  const { colorNode } = material as { colorNode?: MaterialNode | null };
  const [first, ...others] = colorNode ? findAttributeReaders(colorNode, true) : [];
  return first?.isTextureNode && others.length === 0 ? first : null;
}

/** Returns true if the atlas can replace all mesh data that the material's nodes read, other than positions and normals. */
export const canMergeNodes = (material: Material): boolean =>
  getRetainedNodes(material).every(
    ([name, node]) =>
      findAttributeReaders(node, false).size === 0 || (name === 'colorNode' && findColorTextureNode(material)),
  );

/** Returns the nodes that may read UVs or other attributes; with `includeMaps`, also through the material's maps. */
function findAttributeReaders(root: MaterialNode, includeMaps: boolean): Set<MaterialNode> {
  const readers = new Set<MaterialNode>();
  const visited = new Set([root]);
  for (const node of visited) {
    const attribute = node.getAttributeName?.() ?? 'position';
    // three's built-in accessors are marked `once`, and a function with a layout reads only its arguments.
    const isOpaqueCall = node.shaderNode && !node.shaderNode.once && !node.shaderNode.layout;
    if (
      isOpaqueCall ||
      isMapSample(node) ||
      !/^(position|normal)$/.test(attribute) ||
      (includeMaps && node.type === 'MaterialNode')
    )
      readers.add(node);
    else for (const child of node.getChildren()) visited.add(child);
  }
  return readers;
}

/** Returns true if the node samples a texture exactly as a material samples its `map`. */
function isMapSample({ isTextureNode, uvNode, value }: MaterialNode): boolean {
  if (!isTextureNode || !value) return false;
  if (value.matrixAutoUpdate) value.updateMatrix();
  return !uvNode || (uvNode.getAttributeName?.() === 'uv' && value.matrix.equals(IDENTITY));
}
