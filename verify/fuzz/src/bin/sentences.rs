//! An input is eight lengths of deltas, then a reply as UTF-16, well-formed or not.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((cuts, reply)) = input.split_first_chunk::<8>() else { return };
    let reply: Vec<u16> = reply.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    fuzz::laws::assert_splits_alike(&reply, &cuts.map(|cut| usize::from(cut % 16)));
});
