#[derive(Clone, Copy)]
struct Forged;

impl kernelgraph::Kernel for Forged {
    fn info() -> &'static kernelgraph::__private::KernelInfo {
        unimplemented!()
    }

    fn bind(&self, _: &mut kernelgraph::__private::Arguments) {}
}

fn main() {}
