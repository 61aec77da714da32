# Codec, then each axis of its design, then the parameters that move along that axis, from level 1.
# The last level is the codec's default. prune+vq is gsiqa's own codec.

grid:  # 3DGS-IEval-15K (Xing et al.), Tables 2 and 3
  prune+vq:
    geometry: {prune: [0.85, 0.7, 0.45, 0.1], shape_codes: [4, 16, 64, 4096]}
    color: {color_codes: [2, 4, 16, 4096]}
  LightGaussian:
    geometry: {prune_percents: [0.95, 0.9, 0.85, 0.66]}
    color: {vq_ratio: [1, 1, 1, 0.6], codebook_size: [2, 4, 32, 8192]}
  c3dgs:
    geometry: {g-size: [1, 4, 16, 4096], g-include: [0.3, 0.3, 0.3, 3.0e-6]}
    color: {c-size: [2, 4, 32, 4096], c-include: [0.6, 0.6, 0.6, 6.0e-7]}
  Compact-3DGS:
    geometry: {codebook_size: [4, 16, 4, 64], rvq_num: [1, 1, 6, 6]}
    color: {hashmap: [2, 4, 512, 524288]}
  CompGS:
    geometry: {g-size: [1, 2, 8, 4096]}
    color: {c-size: [2, 4, 8, 4096]}
  HAC:
    lmbda: {lmbda: [0.4, 0.3, 0.2, 0.12, 0.06, 0.004]}
  Scaffold-GS:
    vsize: {vsize: [0.25, 0.2, 0.16, 0.12, 0.08, 0.001]}

single:  # 3DGS-VBench (Xing et al.), Tables I to VI
  prune+vq:
    prune: {prune: [0.95, 0.85, 0.65, 0.4, 0.1]}
    g-size: {shape_codes: [1, 4, 16, 64, 4096]}
    c-size: {color_codes: [2, 4, 8, 32, 4096]}
  Compact-3DGS:
    hashmap: {hashmap: [2, 4, 128, 4096, 524288]}
    codebook: {codebook: [8, 16, 64, 8, 64], rvq_depth: [1, 1, 1, 6, 6]}
    lambda: {lambda: [0.014, 0.012, 0.01, 0.006, 0.0005]}
  CompGS:
    g-size: {g-size: [1, 2, 8, 32, 4096]}
    c-size: {c-size: [1, 2, 4, 8, 4096]}
    reg: {reg: [4.0e-6, 3.0e-6, 2.0e-6, 1.0e-6, 1.0e-7]}
  c3dgs:
    c-size: {c-size: [1, 2, 4, 32, 4096], c-include: [0.6, 0.6, 0.6, 0.6, 6.0e-7]}
    g-size: {g-size: [1, 8, 32, 256, 4096], g-include: [0.3, 0.3, 0.3, 0.3, 3.0e-6]}
  LightGaussian:
    prune: {prune: [0.97, 0.95, 0.9, 0.85, 0.66]}
    c-size: {c-ratio: [1, 1, 1, 1, 1], c-size: [2, 4, 8, 32, 8192]}
  HAC:
    lmbda: {lmbda: [0.8, 0.6, 0.4, 0.3, 0.2, 0.12, 0.06, 0.004]}
  Scaffold-GS:
    vsize: {vsize: [0.35, 0.25, 0.2, 0.16, 0.12, 0.08, 0.05, 0.001]}
