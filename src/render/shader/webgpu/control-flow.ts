// The control flow that TSL lacks.
import { Node, type NodeBuilder } from 'three/webgpu';
import { getVertexExitStatement } from '../../compat/vertex-exit.ts';
import type { TslNode } from './tsl-node.ts';

/** `return valueNode;`, anywhere in a function. TSL's own `Return` takes no value. */
export class ReturnNode extends Node {
  readonly valueNode: TslNode;

  constructor(valueNode: TslNode) {
    super('void');
    this.valueNode = valueNode;
  }

  override generate(builder: TslNode): string {
    const value = this.valueNode.build(builder);
    builder.addFlowCode(`${builder.tab}return ${value};\n`);
    return '';
  }
}

/** Evaluates `prerequisites`, then yields `valueNode`. TSL otherwise evaluates a node only where it is first read. */
export class SequenceNode extends Node {
  readonly prerequisites: readonly TslNode[];
  readonly valueNode: TslNode;

  constructor(prerequisites: readonly TslNode[], valueNode: TslNode, type: string) {
    super(type);
    this.prerequisites = prerequisites;
    this.valueNode = valueNode;
  }

  override generate(builder: NodeBuilder): string {
    for (const node of this.prerequisites) node.build(builder);
    return this.valueNode.build(builder, this.nodeType);
  }
}

/** Ends the vertex shader outside the clip volume where `conditionNode` is true. In a fragment shader it is empty. */
export class VertexExitNode extends Node {
  readonly conditionNode: TslNode;

  constructor(conditionNode: TslNode) {
    super('void');
    this.conditionNode = conditionNode;
  }

  override generate(builder: TslNode): string {
    if (builder.shaderStage === 'vertex') {
      const condition = this.conditionNode.build(builder, 'bool');
      builder.addFlowCode(`${builder.tab}if ( ${condition} ) { ${getVertexExitStatement(builder)} }\n`);
    }
    return '';
  }
}
