//! A kernel whose threads never meet: each calls one function, on memory of its own.

use crate::Program;
use crate::scope::Generator;
use crate::statements::result_type;
use crate::types::Ty;

impl Generator {
    pub fn thread_case(&mut self, seed: u64) -> Program {
        if self.rng.bool() {
            self.add_helper();
        }
        let [data, memory, cell] = [(); 3].map(|()| self.element());
        // Odd lengths put the narrow elements of two threads in one word.
        let (threads, data_len) = (self.rng.usize(128..136), self.pick(&[1, 7, 16, 19, 19]));
        let own = self.pick(&[1, 3, 5, 7, 8, 8]);
        self.add_variable("a", &Ty::U32, false);
        self.add_variable("b", &Ty::U32, false);
        if self.style.has_floats {
            self.add_variable("x", &Ty::F32, false);
            self.add_variable("y", &Ty::F32, false);
        }
        if self.style.has_sizes {
            self.add_variable("index", &Ty::USIZE, false);
        }
        self.add_variable("(*cell)", &cell, true);
        self.add_memory("data", &data, data_len, false);
        self.add_memory("own", &memory, own, true);
        self.scope.returns = Some(result_type());

        let mut body = self.probes();
        for _ in 0..self.rng.usize(2..5) {
            body += &if self.style.has_long_code && self.rng.bool() {
                self.long_statement()
            } else if self.style.has_buffers && self.rng.bool() {
                self.memory_statement(1) + "\n"
            } else if self.one_in(3) {
                self.binding(2) + "\n"
            } else {
                self.statement(2)
            };
        }
        let code = format!(
            "{}pub fn thread(index: usize, [a, b]: [u32; 2], [x, y]: [f32; 2], data: &[{data}], own: &mut [{memory}], \
             cell: &mut {cell}, careless: bool) -> [u32; 4] {{\n{body}{}\n}}\n",
            self.items,
            self.digest_of_scope()
        );
        // A thread's memory is either its element or its part of a buffer.
        let (memory_param, own_memory) = if !self.style.has_strays && self.one_in(3) {
            (format!("#[each] memory: &mut [{memory}; {own}]"), "memory".into())
        } else {
            (format!("memory: &mut [{memory}]"), format!("&mut memory[start..start + {own}]"))
        };
        let drivers = format!(
            "#[kernel]
fn seed{seed}(#[each] words: [u32; 2], #[each] reals: [f32; 2], data: &[{data}], {memory_param}, #[each] cell: &mut {cell}, #[each] result: &mut [u32; 4]) {{
    let start = global_index() * {own};
    *result = code::thread(global_index(), words, reals, data, {own_memory}, cell, true);
}}

fn record(g: &Graph, [words, reals, data, memory, cell, result]: [Slot<u8>; 6]) {{
    g.map(Seed{seed} {{ words: words.cast(), reals: reals.cast(), data: data.cast(), memory: memory.cast(), cell: cell.cast(), result: result.cast() }});
}}

fn host(buffers: [&mut [u8]; 6]) {{
    crate::case::run_threads(buffers, |index, words, reals, data, own, cell| {{
        code::thread(index, words, reals, cast_slice_mut(data), cast_slice_mut(own), &mut cast_slice_mut(cell)[0], false)
    }});
}}\n"
        );
        let buffers = [
            ("[u32; 2]".into(), threads),
            ("[f32; 2]".into(), threads),
            (data.to_string(), data_len),
            (memory.to_string(), threads * own),
            (cell.to_string(), threads),
            ("[u32; 4]".into(), threads),
        ];
        Program { code, drivers, buffers }
    }

    /// Shallow operations on the inputs, whose results all show. Deep code tends to lose a wrong
    /// bit on its way, and to hide the patterns that drivers rewrite.
    fn probes(&mut self) -> String {
        let mut types = vec![self.ty(1), self.integer()];
        if self.style.has_floats {
            types.extend([self.float(), self.float(), self.float(), Ty::Bool, Ty::Bool]);
        } else if !self.style.has_buffers && !self.style.has_long_code {
            types.extend([self.integer(), self.integer(), self.integer()]);
        }
        let inputs = self.scope.clone();
        let mut text = String::new();
        for ty in types {
            let value = self.scoped(|this| {
                this.scope = inputs.clone();
                let depth = this.rng.u32(..2);
                this.operation(&ty, depth)
            });
            text += &self.keep(&ty, &value);
        }
        text
    }
}
