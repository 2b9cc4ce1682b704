use proptest::{
    prelude::Rng as _,
    test_runner::{RngAlgorithm, TestRng},
};

/// The only source of randomness in a schedule, so that its seed reproduces it.
pub struct Rng(TestRng);

impl Rng {
    pub fn new(seed: u64) -> Self {
        // Xorshift needs a state whose bits are well distributed.
        let state = (u128::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
        Self(TestRng::from_seed(RngAlgorithm::XorShift, &state.to_le_bytes()))
    }

    pub fn next_below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    /// Returns true with a probability of `1 / denominator`.
    pub fn one_in(&mut self, denominator: usize) -> bool {
        self.next_below(denominator) == 0
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.next_below(choices.len())]
    }
}
