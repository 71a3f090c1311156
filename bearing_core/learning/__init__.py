"""What the stages learn with: the GMM-HMM, Lightning training, and which bearings may train."""
