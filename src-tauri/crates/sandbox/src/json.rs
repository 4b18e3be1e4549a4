//! Python values to JSON text, as CPython's encoder writes them. RustPython's own is pure Python and far slower.

use std::fmt::Write;

use rustpython_vm::builtins::{PyDict, PyFloat, PyInt, PyList, PyStr, PyTuple, PyTupleRef};
use rustpython_vm::{AsObject, PyObject, PyObjectRef, PyResult, VirtualMachine};

const MAX_DEPTH: usize = 1000;

pub struct Encoder<'vm> {
    vm: &'vm VirtualMachine,
    options: Options,
    output: String,
    /// The containers being written, to notice a cycle.
    open: Vec<usize>,
    level: usize,
}

pub struct Options {
    /// Turns a value that JSON lacks into one that it has, or raises.
    pub default: PyObjectRef,
    pub item_separator: String,
    pub key_separator: String,
    pub indent: Option<String>,
    pub ensure_ascii: bool,
    pub sort_keys: bool,
    pub odd_keys: OddKeys,
    pub non_finite: NonFinite,
}

/// What to do with a key that is no string, number, boolean or None.
pub enum OddKeys {
    Refuse,
    Skip,
    AsText,
}

pub enum NonFinite {
    Refuse,
    /// `NaN`, as Python writes it, which is not valid JSON.
    Bare,
    Quoted,
}

impl<'vm> Encoder<'vm> {
    pub fn encode(value: &PyObject, options: Options, vm: &'vm VirtualMachine) -> PyResult<String> {
        let mut encoder = Self { vm, options, output: String::new(), open: Vec::new(), level: 0 };
        encoder.value(value)?;
        Ok(encoder.output)
    }

    fn value(&mut self, value: &PyObject) -> PyResult<()> {
        if let Some(text) = value.downcast_ref::<PyStr>() {
            self.string(text);
            return Ok(());
        }
        if self.scalar(value)? {
            return Ok(());
        }
        if self.open.contains(&value.get_id()) {
            return Err(self.vm.new_value_error("Circular reference detected"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(self
                .vm
                .new_recursion_error("maximum recursion depth exceeded while encoding a JSON object"));
        }
        self.open.push(value.get_id());
        if let Some(list) = value.downcast_ref::<PyList>() {
            let items = list.borrow_vec().to_vec();
            self.container(['[', ']'], &items, |encoder, item| encoder.value(item))?;
        } else if let Some(tuple) = value.downcast_ref::<PyTuple>() {
            self.container(['[', ']'], tuple.as_slice(), |encoder, item| encoder.value(item))?;
        } else if value.downcastable::<PyDict>() {
            let items = self.items(value)?;
            self.container(['{', '}'], &items, |encoder, (key, item)| {
                encoder.key(key)?;
                encoder.output += &encoder.options.key_separator;
                encoder.value(item)
            })?;
        } else {
            let substitute = self.options.default.call((value.to_owned(),), self.vm)?;
            self.value(&substitute)?;
        }
        self.open.pop();
        Ok(())
    }

    /// Writes None, a boolean or a number, and says whether it was one.
    fn scalar(&mut self, value: &PyObject) -> PyResult<bool> {
        let context = &self.vm.ctx;
        if self.vm.is_none(value) {
            self.output += "null";
        } else if value.is(&context.true_value) {
            self.output += "true";
        } else if value.is(&context.false_value) {
            self.output += "false";
        } else if let Some(integer) = value.downcast_ref::<PyInt>() {
            self.output += &integer.to_str_radix_10();
        } else if let Some(float) = value.downcast_ref::<PyFloat>() {
            self.float(float.to_f64())?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn float(&mut self, number: f64) -> PyResult<()> {
        let text = rustpython_vm::literal::float::to_string(number);
        let word = match number {
            f64::INFINITY => "Infinity",
            f64::NEG_INFINITY => "-Infinity",
            _ if number.is_nan() => "NaN",
            _ => {
                self.output += &text;
                return Ok(());
            }
        };
        match self.options.non_finite {
            NonFinite::Bare => self.output += word,
            NonFinite::Quoted => self.output.extend(["\"", word, "\""]),
            NonFinite::Refuse => {
                return Err(self
                    .vm
                    .new_value_error(format!("Out of range float values are not JSON compliant: {text}")));
            }
        }
        Ok(())
    }

    fn items(&self, dict: &PyObject) -> PyResult<Vec<(PyObjectRef, PyObjectRef)>> {
        let vm = self.vm;
        let mut items = match dict.downcast_ref_if_exact::<PyDict>(vm) {
            Some(dict) if !self.options.sort_keys => dict.items_vec(),
            // A subclass such as OrderedDict keeps its own order.
            _ => {
                let mut pairs = vm.call_method(dict, "items", ())?;
                if self.options.sort_keys {
                    pairs = vm.builtins.get_attr("sorted", vm)?.call((pairs,), vm)?;
                }
                vm.extract_elements_with(&pairs, |pair| {
                    pair.try_into_value::<PyTupleRef>(vm)?.extract_tuple(vm)
                })?
            }
        };
        if matches!(self.options.odd_keys, OddKeys::Skip) {
            items.retain(|(key, _)| !self.is_odd_key(key));
        }
        Ok(items)
    }

    fn is_odd_key(&self, key: &PyObject) -> bool {
        !(key.downcastable::<PyStr>()
            || key.downcastable::<PyInt>()
            || key.downcastable::<PyFloat>()
            || self.vm.is_none(key))
    }

    fn key(&mut self, key: &PyObject) -> PyResult<()> {
        if let Some(text) = key.downcast_ref::<PyStr>() {
            self.string(text);
        } else if !self.is_odd_key(key) {
            let start = self.output.len();
            self.scalar(key)?;
            if !self.output[start..].starts_with('"') {
                self.output.insert(start, '"');
                self.output.push('"');
            }
        } else if matches!(self.options.odd_keys, OddKeys::AsText) {
            let text = key.str(self.vm)?;
            self.string(&text);
        } else {
            let message = format!("keys must be str, int, float, bool or None, not {}", key.class().name());
            return Err(self.vm.new_type_error(message));
        }
        Ok(())
    }

    fn container<T>(
        &mut self,
        [open, close]: [char; 2],
        items: &[T],
        write: impl Fn(&mut Self, &T) -> PyResult<()>,
    ) -> PyResult<()> {
        self.output.push(open);
        self.level += 1;
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.output += &self.options.item_separator;
            }
            self.new_line();
            write(self, item)?;
        }
        self.level -= 1;
        if !items.is_empty() {
            self.new_line();
        }
        self.output.push(close);
        Ok(())
    }

    fn new_line(&mut self) {
        if let Some(indent) = &self.options.indent {
            self.output.push('\n');
            self.output.extend(std::iter::repeat_n(indent.as_str(), self.level));
        }
    }

    fn string(&mut self, text: &PyStr) {
        let last_plain = if self.options.ensure_ascii { 0x7e } else { u32::MAX };
        self.output.push('"');
        for point in text.as_wtf8().code_points() {
            match point.to_char() {
                Some('"') => self.output += "\\\"",
                Some('\\') => self.output += "\\\\",
                Some('\n') => self.output += "\\n",
                Some('\r') => self.output += "\\r",
                Some('\t') => self.output += "\\t",
                Some('\u{8}') => self.output += "\\b",
                Some('\u{c}') => self.output += "\\f",
                Some(plain) if (0x20..=last_plain).contains(&point.to_u32()) => self.output.push(plain),
                Some(other) => {
                    other.encode_utf16(&mut [0; 2]).iter().for_each(|unit| self.escape((*unit).into()))
                }
                None => self.escape(point.to_u32()),
            }
        }
        self.output.push('"');
    }

    fn escape(&mut self, unit: u32) {
        write!(self.output, "\\u{unit:04x}").ok();
    }
}
