//! Transfers of every size class: small, one chunk, and many chunks with an odd tail.

use crate::support::*;
use kernelgraph::prelude::*;

fn noise(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
    bytes
}

#[test]
fn bytes_come_back_as_they_went() {
    everywhere(|device| {
        for len in [1, 2, 3, 4, 5, 4097, 300_001, 4 << 20, (4 << 20) + 1, (9 << 20) + 3] {
            let (data, g) = (noise(len), Graph::new(device));
            assert!(device.upload(&data)?.to_vec()? == data, "{len} bytes");
            let x = g.upload(&data);
            let (head, odd, whole) = (g.read(x.slice(..1)), g.read(x.slice(1..)), g.read(x));
            let results = g.run()?;
            assert!(
                results[head] == data[..1] && results[odd] == data[1..] && results[whole] == data,
                "{len} bytes"
            );
        }
        Ok(())
    });
}

#[test]
fn a_write_larger_than_all_the_staging_arrives_after_the_one_before() {
    on(&[gpu()], |device| {
        let (data, buffer) = (noise((70 << 20) + 1), device.zeros::<u8>((70 << 20) + 1)?);
        buffer.write(&vec![1; data.len()])?;
        buffer.write(&data)?;
        let mut back = vec![0; data.len()];
        buffer.read_into(&mut back)?;
        assert!(back == data);
        Ok(())
    });
}

#[test]
fn a_misaligned_copy_or_fill_may_take_several_dispatches() {
    const LEN: usize = 3 * (12 << 20);
    on(&[plain_gpu()], |device| {
        let (data, g) = (noise(LEN), Graph::new(device));
        let (copied, filled) = (g.zeros::<u8>(LEN + 2), g.zeros::<u8>(LEN + 2));
        g.copy(g.upload(&data), copied.slice(1..=LEN));
        g.fill(filled.slice(1..=LEN).cast(), [1u8, 2, 3]);
        let (copied, filled, results) = (g.read(copied), g.read(filled), g.run()?);
        assert!(results[copied] == [&[0], &data[..], &[0]].concat());
        assert!(results[filled] == [vec![0], [1, 2, 3].repeat(LEN / 3), vec![0]].concat());
        Ok(())
    });
}
