//! Texts. Each is known at build time, so its bytes are a table.

impl str {
    fn as_bytes(&self) -> &[u8] {
        text_bytes(self)
    }
    fn bytes(&self) -> Cloned<Iter<&[u8]>> {
        text_bytes(self).iter().copied()
    }
    fn len(&self) -> usize {
        slice_len(text_bytes(self))
    }
    fn is_empty(&self) -> bool {
        slice_len(text_bytes(self)) == 0
    }
}

impl PartialEq for str {
    fn eq(&self, other: &str) -> bool {
        equal(text_bytes(self), text_bytes(other))
    }
}
