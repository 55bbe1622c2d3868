//! Long and careless use. Both tests are short by default; run one by name to make it longer.
//!
//! | Variable | Sets |
//! | --- | --- |
//! | `MANYVIEW_TEST_STEPS`, `MANYVIEW_TEST_SEED` | the calls of `robustness::random` |
//! | `MANYVIEW_TEST_FRAMES` | the frames of `robustness::soak` |

mod dice;
mod random;
mod soak;

fn setting(variable: &str) -> Option<u64> {
    std::env::var(variable).ok().map(|value| value.parse().unwrap_or_else(|error| panic!("{variable}: {error}")))
}
