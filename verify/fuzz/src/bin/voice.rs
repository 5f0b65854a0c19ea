#![no_main]

use floorkeeper::voice::Session;
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|input: &[u8]| {
    let mut session =
        fuzz::state(input).unwrap_or_else(|| Session::new(Default::default()).unwrap());
    for (event, at) in fuzz::events(input) {
        fuzz::laws::voice_step(&mut session, &event, at);
    }
});

fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    fuzz::mutate(input, size, max_size, seed)
});
