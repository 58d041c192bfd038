// Linear blend skinning. `pose` and `nextPose` each hold the address of a frame, which has a 3 x 4 matrix for each
// joint. Skin matrices are transposed: a point is skinned as `vec4(point, 1.0) * skinMatrix`.

const uint PARKA_TEXELS_PER_JOINT = 3u;

mat4 parkaFetchJointMatrix(sampler2D poseBuffer, uint frameAddress, uint joint) {
  uint address = frameAddress + joint * PARKA_TEXELS_PER_JOINT;
  vec4 row0 = parkaFetchFloat4(poseBuffer, address);
  vec4 row1 = parkaFetchFloat4(poseBuffer, address + 1u);
  vec4 row2 = parkaFetchFloat4(poseBuffer, address + 2u);
  return mat4(row0, row1, row2, vec4(0.0));
}

// `weights` are in descending order, so the first zero ends the fetches.
mat4 parkaBlendJoints(sampler2D poseBuffer, uint pose, uvec4 joints, vec4 weights) {
  uint frameAddress = pose & PARKA_ADDRESS_MASK;
  mat4 skinMatrix = parkaFetchJointMatrix(poseBuffer, frameAddress, joints.x) * weights.x;
  if (weights.y > 0.0) {
    skinMatrix += parkaFetchJointMatrix(poseBuffer, frameAddress, joints.y) * weights.y;
    if (weights.z > 0.0) {
      mat4 third = parkaFetchJointMatrix(poseBuffer, frameAddress, joints.z) * weights.z;
      skinMatrix += third + parkaFetchJointMatrix(poseBuffer, frameAddress, joints.w) * weights.w;
    }
  }
  return skinMatrix;
}

float parkaGetNextPoseWeight(uint nextPose) {
  return float(nextPose >> PARKA_POSE_WEIGHT_SHIFT) / PARKA_POSE_WEIGHT_SCALE;
}

// Up to four joints in each of two poses.
mat4 parkaSkinFourBones(sampler2D poseBuffer, uint pose, uint nextPose, uvec4 joints, vec4 weights) {
  mat4 skinMatrix = parkaBlendJoints(poseBuffer, pose, joints, weights);
  float nextWeight = parkaGetNextPoseWeight(nextPose);
  if (nextWeight > 0.0) {
    skinMatrix = skinMatrix * (1.0 - nextWeight) + parkaBlendJoints(poseBuffer, nextPose, joints, weights) * nextWeight;
  }
  return skinMatrix;
}

// For small characters. It blends at most two matrices, which takes fewer registers and so raises occupancy: those of
// the two heaviest joints or, in a cross-fade, those of the heaviest joint in each pose.
mat4 parkaSkinTwoBones(sampler2D poseBuffer, uint pose, uint nextPose, uvec4 joints, vec4 weights) {
  bool isFading = nextPose > PARKA_ADDRESS_MASK;
  float secondWeight = isFading ? parkaGetNextPoseWeight(nextPose) : weights.y;
  mat4 skinMatrix = parkaFetchJointMatrix(poseBuffer, pose & PARKA_ADDRESS_MASK, joints.x) * (1.0 - secondWeight);
  if (secondWeight > 0.0) {
    uint frameAddress = (isFading ? nextPose : pose) & PARKA_ADDRESS_MASK;
    skinMatrix += parkaFetchJointMatrix(poseBuffer, frameAddress, isFading ? joints.x : joints.y) * secondWeight;
  }
  return skinMatrix;
}
