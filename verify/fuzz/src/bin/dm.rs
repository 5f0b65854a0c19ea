#![no_main]

use floorkeeper::{Id, dm::State};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| {
    let mut state = fuzz::state(input)
        .unwrap_or_else(|| State::new(Id::new("dm").unwrap(), Default::default()));
    for (event, at) in fuzz::events(input) {
        fuzz::laws::dm_step(&mut state, &event, at);
    }
});

fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    fuzz::mutate(input, size, max_size, seed)
});
