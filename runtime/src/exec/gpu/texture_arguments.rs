//! Binds the textures of a dispatch.
//!
//! No GPU stores sRGB, and a shader cannot read and store through one texture in most formats. So in
//! either case one of its bindings is a stand-in, which is copied from the texture or to it.

use super::bind::{Binder, Entry};
use super::shader::{TextureBinding, TextureParam, texture_params};
use super::texture::{GpuTexture, TextureCopies, TextureCopy, TexturePart};
use crate::builtins::texture::layout::TextureLayout;
use crate::error::Problem;
use crate::exec::Lifetime;
use crate::info::Access;
use crate::recording::Dispatch;
use crate::schedule::{Task, Work};
use std::collections::hash_map;
use wgpu::TextureUsages as Usage;

/// Which binding of a texture is a stand-in, if any is.
fn stood_in_for(param: TextureParam) -> Option<TextureBinding> {
    match param.bindings {
        bindings if !bindings.is_stored => None,
        _ if param.ty.format.stored_as() != param.ty.format => Some(TextureBinding::Stored),
        bindings => bindings.is_read.then_some(TextureBinding::Read),
    }
}

impl<'a> Binder<'a> {
    /// One binding for the texture that is this slot of a task. Such a task is never fused.
    pub fn texture_entry(
        &mut self,
        task: &Task,
        slot: usize,
        binding: TextureBinding,
    ) -> Result<Entry, Problem> {
        let usage = match binding {
            TextureBinding::Read => Usage::TEXTURE_BINDING,
            TextureBinding::Stored => Usage::STORAGE_BINDING,
            TextureBinding::Sampler(edge) => return Ok(Entry::Sampler(edge)),
        };
        let param = self.textures_of(task).find(|(param, _)| param.slot == slot);
        let (param, layout) = param.expect("the slot is a texture");
        let part = match stood_in_for(param) == Some(binding) {
            true => self.texture_stand_in(param, layout)?,
            false => self.argument(task, param),
        };
        part.require(usage, &format!("`{}`", param.name))?;
        Ok(Entry::Texture(part.view(param.ty.dimension)))
    }

    /// What keeps the stand-ins of a dispatch in step with its textures.
    pub fn stand_in_copies(&mut self, task: &Task) -> Result<TextureCopies, Problem> {
        let mut copies = TextureCopies::default();
        for (param, layout) in self.textures_of(task) {
            let Some(binding) = stood_in_for(param) else { continue };
            let (own, stand_in) =
                (self.argument(task, param), self.texture_stand_in(param, layout)?);
            let is_replaced =
                task.uses[param.slot].access == Access::Overwrite && task.controller().is_none();
            if !is_replaced {
                copies
                    .before
                    .push(TextureCopy::Between { from: own.clone(), to: stand_in.clone() });
            }
            if binding == TextureBinding::Stored {
                copies.after.push(TextureCopy::Between { from: stand_in, to: own });
            }
        }
        copies.check_usages().map(|()| copies)
    }

    fn textures_of(
        &self,
        task: &Task,
    ) -> impl Iterator<Item = (TextureParam, TextureLayout)> + use<'a> {
        let dispatch = match task.work {
            Work::Dispatch(node) => Some(self.script.recording.dispatch(node)),
            _ => None,
        };
        let textures =
            |it: &'a Dispatch| texture_params(it.info).zip(it.arguments.textures.iter().copied());
        dispatch.filter(|it| !it.arguments.textures.is_empty()).into_iter().flat_map(textures)
    }

    fn argument(&self, task: &Task, param: TextureParam) -> TexturePart {
        self.texture_part(&task.uses[param.slot]).expect("a texture's root has a texture")
    }

    fn texture_stand_in(
        &mut self,
        param: TextureParam,
        like: TextureLayout,
    ) -> Result<TexturePart, Problem> {
        let (resources, layout) =
            (&mut *self.resources, TextureLayout { format: like.format.stored_as(), ..like });
        let texture = match resources.texture_stand_ins.entry((param.slot, layout)) {
            hash_map::Entry::Occupied(found) => found.into_mut(),
            hash_map::Entry::Vacant(room) => {
                room.insert(GpuTexture::new(&resources.gpu, layout, Lifetime::Recycled)?)
            }
        };
        Ok(texture.part(&(0..layout.bytes())))
    }
}
