// Where a repository keeps these files unless its policy says otherwise.
export const LEDGER = "catalog/abi-v1.toml";
export const POLICY = "policy/policy.toml";
