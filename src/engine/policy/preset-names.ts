export const PRESETS = ["default", "cuda-oxide"] as const;
