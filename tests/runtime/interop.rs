//! Living on an application's wgpu device.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::wgpu::{self, BufferUsages as Usage};
use kernelgraph::{ErrorKind, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

fn raw_buffer(device: &wgpu::Device, size: u64, usage: Usage) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

#[test]
fn buffers_pass_both_ways_with_no_copy() -> Result<()> {
    let device = plain_gpu();
    let (raw, queue) = device.as_wgpu().unwrap();
    let theirs = raw_buffer(raw, 12, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
    queue.write_buffer(&theirs, 0, bytemuck::cast_slice(&[1u32, 2, 3]));
    let (wrapped, ours) =
        (Buffer::<u32>::from_wgpu(&device, theirs.clone())?, device.zeros::<u32>(3)?);
    assert_eq!((wrapped.len(), wrapped.as_wgpu()), (3, Some(&theirs)));
    assert!(
        ours.as_wgpu().unwrap().usage().contains(Usage::VERTEX | Usage::INDEX | Usage::INDIRECT)
    );

    let g = Graph::new(&device);
    assert_eq!(g.import(&wrapped), g.import(&Buffer::from_wgpu(&device, theirs.clone())?));
    g.map(Increment { x: g.import(&wrapped) });
    g.dispatch(Reverse { x: g.import(&wrapped), y: g.import(&ours) }, 3);
    g.compile()?.submit()?;

    let mut encoder = raw.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(ours.as_wgpu().unwrap(), 0, &theirs, 8, 4);
    queue.submit([encoder.finish()]);
    assert_eq!(wrapped.to_vec()?, [2, 3, 4]);
    assert_eq!(ours.to_vec()?, [4, 3, 2]);
    Ok(())
}

#[test]
fn a_buffer_that_cannot_be_used_is_an_error() -> Result<()> {
    let (device, usage) = (plain_gpu(), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
    let raw = device.as_wgpu().unwrap().0;
    assert_names(
        Buffer::<u32>::from_wgpu(&device, raw_buffer(raw, 16, Usage::STORAGE)),
        &["COPY_SRC | COPY_DST"],
    );
    assert_names(Buffer::<u32>::from_wgpu(&device, raw_buffer(raw, 6, usage)), &["6 bytes"]);
    // A browser objects only later.
    #[cfg(not(target_family = "wasm"))]
    assert_names(
        Buffer::<u32>::from_wgpu(&other_plain_gpu(), raw_buffer(raw, 16, usage)),
        &["another device"],
    );
    assert_names(Buffer::<u32>::from_wgpu(&Device::cpu(), raw_buffer(raw, 16, usage)), &["CPU"]);

    let destroyed = Buffer::<u32>::from_wgpu(&device, raw_buffer(raw, 16, usage))?;
    let g = Graph::new(&device);
    g.map(Increment { x: g.import(&destroyed) });
    let mut plan = g.compile()?;
    destroyed.as_wgpu().unwrap().destroy();
    assert_names(plan.run(), &["destroyed"]);
    assert_names(destroyed.to_vec(), &["destroyed"]);
    assert_eq!(device.upload(&[1u8])?.to_vec()?, [1]);
    Ok(())
}

#[test]
fn a_destroyed_device_is_an_error_and_the_application_hears_of_it() -> Result<()> {
    let ((raw, queue), heard) = (application(), Arc::new(AtomicBool::new(false)));
    let flag = heard.clone();
    raw.set_device_lost_callback(move |_, _| flag.store(true, Ordering::SeqCst));
    let device = Device::from_wgpu(raw.clone(), queue);
    let (g, buffer) = (Graph::new(&device), device.zeros::<u32>(1)?);
    let x = g.zeros(4);
    g.map(Increment { x });
    let (out, mut plan) = (g.read(x), g.compile()?);
    let (waited, awaited) = (plan.submit()?, plan.submit()?);
    raw.destroy();
    for result in [waited.wait(), pollster::block_on(awaited)] {
        match result {
            Ok(results) => assert_eq!(results[out], [1; 4]),
            lost => _ = assert_names(lost, &["device lost"]),
        }
    }
    assert_eq!(assert_names(plan.run(), &["device lost"]).kind(), ErrorKind::DeviceLost);
    assert_names(g.compile(), &["device lost"]);
    assert_names(buffer.write(&[1]), &["device lost"]);
    assert_names(buffer.to_vec(), &["device lost"]);
    assert_names(device.zeros::<u32>(1), &["device lost"]);
    assert!(heard.load(Ordering::SeqCst));
    Ok(())
}

#[test]
#[cfg(not(target_family = "wasm"))]
fn a_buffer_of_another_instance_is_an_error() {
    let (foreign, usage) = (gpu(), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    // The new instance has no buffer that wgpu 30 could take this one for.
    let buffer = raw_buffer(foreign.as_wgpu().unwrap().0, 16, usage);
    let wrapped = Buffer::<u32>::from_wgpu(&Device::from_wgpu(device, queue), buffer);
    assert_names(wrapped, &["another device"]);
    // Some drivers do not survive being unloaded while other threads use them.
    std::mem::forget(instance);
}
