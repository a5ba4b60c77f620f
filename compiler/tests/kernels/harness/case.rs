//! A test case: one kernel, with directives in comments that start with `//>` or `;>`.
//!
//! ```text
//! //> options -cl-std=CL3.0          for the build
//! //> launch 8x4 by 4x2 from 1x0     global size, local size, and optionally the offset
//! //> global out i32[32] = 0         arguments in order: global, constant, image, local or value
//! //> global in f32[32] = ramp 1 0.5 contents: a list that repeats, `ramp START STEP` or `random`
//! //> global list i32[8] unordered   its elements are sorted before they are compared
//! //> global twin aliases out        the same buffer again
//! //> global odd i32[8] skew 2       it starts this many bytes after an aligned address
//! //> image map i8[8x4] rgba signed  the pixels: r, rg, rgba or bgra; contents go channel by channel
//! //> local tile f32[8]
//! //> value n i32 = 5                a sampler is an i64 of `CLK_*` bits
//! //> value pair i64[2] = 7 &out[4]  in any contents, an address in a buffer that is given earlier
//! //> expect out[4] = 1 2 3          the elements from this one on
//! //> prints "%d\n" 7                one of the records; if any is given, all must be
//! //> launch 3 by 1                  another launch, with the arguments of the one before
//! //> value n i32 = 6                but for those that it gives again
//! //> has masked_store               text in the vector IR of each compact variant
//! //> thorough lacks gather          or only of each thorough one
//! //> variant LEVEL compact          runs this variant (see `Variant`) instead of the usual ones
//! ```

use ferrocl_abi::image::Layout;
use ferrocl_ir::Scalar;
use ferrocl_ir::eval::{float_bits, float_value};
use ferrocl_ir::interpret::{Memory, NdRange, PrintfRecord};
use ferrocl_ir::text::parse_number;

use super::variant::Variant;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    OpenCl,
    /// OpenCL C, which another tool turns into SPIR-V first.
    SpirV,
    Ir,
}

pub struct Case<'a> {
    pub text: &'a str,
    pub language: Language,
    pub options: Vec<&'a str>,
    pub launches: Vec<Launch>,
    pub patterns: Vec<Pattern>,
    pub variants: Vec<Variant>,
}

pub struct Launch {
    pub range: NdRange,
    pub arguments: Vec<Argument>,
    pub expected: Vec<Expectation>,
    pub prints: Vec<PrintfRecord>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Global,
    Constant,
    Image(Image),
    Local,
    Value,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Image {
    pub layout: Layout,
    pub size: [u64; 3],
}

#[derive(Clone)]
pub struct Argument {
    pub name: String,
    pub kind: Kind,
    pub element: Scalar,
    pub bytes: Vec<u8>,
    pub unordered: bool,
    /// The earlier argument whose buffer this one is.
    pub original: Option<usize>,
    pub skew: u64,
    /// The arguments whose addresses it holds.
    pub targets: Vec<usize>,
}

pub struct Expectation {
    pub argument: usize,
    pub first: usize,
    pub elements: Vec<u64>,
}

/// Something that the vector IR must or must not contain.
pub struct Pattern {
    pub text: String,
    pub wanted: bool,
    pub thorough_only: bool,
}

impl Argument {
    /// Reads contents of this argument in the form in which they are compared.
    pub fn elements(&self, bytes: &[u8]) -> Vec<u64> {
        let element = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let mut elements: Vec<u64> = bytes.chunks(self.element.bytes() as usize).map(element).collect();
        if self.unordered {
            elements.sort();
        }
        elements
    }
}

impl<'a> Case<'a> {
    pub fn parse(text: &'a str, language: Language) -> Result<Self, String> {
        let mut case = Self {
            text,
            language,
            options: vec!["-w"],
            launches: Vec::new(),
            patterns: Vec::new(),
            variants: Vec::new(),
        };
        for (line, number) in text.lines().zip(1..) {
            if let Some(directive) = line.strip_prefix("//>").or(line.strip_prefix(";>")) {
                let words: Vec<&str> = directive.split_whitespace().collect();
                case.directive(&words).ok_or(format!("line {number}: cannot read `{line}`"))?;
            }
        }
        if case.launches.is_empty() { Err("there is no launch".into()) } else { Ok(case) }
    }

    fn directive(&mut self, words: &[&'a str]) -> Option<()> {
        match *words {
            ["options", ref options @ ..] => self.options.extend(options),
            ["launch", global, "by", local] => self.launch(global, local, "0")?,
            ["launch", global, "by", local, "from", offset] => self.launch(global, local, offset)?,
            ["variant", ..] => self.variants.push(Variant::parse(&words[1..])?),
            ["thorough", verb @ ("has" | "lacks"), ref text @ ..]
            | [verb @ ("has" | "lacks"), ref text @ ..] => {
                let thorough_only = words[0] == "thorough";
                self.patterns.push(Pattern { text: text.join(" "), wanted: verb == "has", thorough_only });
            }
            _ => self.launches.last_mut()?.directive(words)?,
        }
        Some(())
    }

    fn launch(&mut self, global: &str, local: &str, offset: &str) -> Option<()> {
        let range = NdRange {
            work_dim: global.split('x').count() as u64,
            global_offset: dimensions(offset, 0)?,
            global_size: dimensions(global, 1)?,
            local_size: dimensions(local, 1)?,
        };
        let arguments = self.launches.last().map(|launch| launch.arguments.clone()).unwrap_or_default();
        self.launches.push(Launch { range, arguments, expected: Vec::new(), prints: Vec::new() });
        Some(())
    }
}

impl Launch {
    /// The position of the argument that has this one's memory.
    pub fn owner(&self, position: usize) -> usize {
        self.arguments[position].original.unwrap_or(position)
    }

    /// Where an argument's memory lies in the interpreter.
    pub fn address(&self, position: usize) -> u64 {
        Memory::address_of(self.owner(position)) + self.arguments[self.owner(position)].skew
    }

    /// Whether an argument holds this one's address, which must then be the same in a native run.
    pub fn is_pinned(&self, position: usize) -> bool {
        self.arguments.iter().any(|argument| argument.targets.contains(&position))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.arguments.iter().position(|argument| argument.name == name)
    }

    fn directive(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            ["expect", place, "=", ref values @ ..] => {
                let (name, first) = subscripted(place, 0)?;
                let argument = self.position(name)?;
                let elements = numbers(self.arguments[argument].element, values)?;
                self.expected.push(Expectation { argument, first, elements });
            }
            ["prints", format, ref slots @ ..] => {
                let format = format.strip_prefix('"')?.strip_suffix('"')?.replace("\\n", "\n").into();
                let slot = |word: &&str| parse_number(Scalar::I64, word).or(parse_number(Scalar::F64, word));
                self.prints
                    .push(PrintfRecord { format, slots: slots.iter().map(slot).collect::<Option<_>>()? });
            }
            ["global", name, "aliases", original] => {
                let original = self.position(original)?;
                self.arguments.push(Argument {
                    name: name.into(),
                    original: Some(original),
                    ..self.arguments[original].clone()
                });
            }
            [kind, name, ty, ref rest @ ..] => {
                let argument = self.argument(kind, name, ty, rest)?;
                match self.position(name) {
                    Some(position) => self.arguments[position] = argument,
                    None => self.arguments.push(argument),
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn argument(&self, kind: &str, name: &str, ty: &str, rest: &[&str]) -> Option<Argument> {
        let (element, size) = ty.strip_suffix(']').unwrap_or(ty).split_once('[').unwrap_or((ty, "1"));
        let (element, size): (Scalar, _) = (element.parse().ok()?, dimensions(size, 1)?);
        let (traits, contents) =
            rest.split_at(rest.iter().position(|&word| word == "=").unwrap_or(rest.len()));
        let (kind, unordered, skew) = match (kind, traits) {
            ("global", ["unordered"]) => (Kind::Global, true, 0),
            ("global", ["skew", bytes]) => (Kind::Global, false, bytes.parse().ok()?),
            ("constant", ["skew", bytes]) => (Kind::Constant, false, bytes.parse().ok()?),
            ("global", []) => (Kind::Global, false, 0),
            ("constant", []) => (Kind::Constant, false, 0),
            ("local", []) => (Kind::Local, false, 0),
            ("value", []) => (Kind::Value, false, 0),
            ("image", _) => (Kind::Image(Image { layout: layout(element, traits)?, size }), false, 0),
            _ => return None,
        };
        let channels = if let Kind::Image(image) = kind { image.layout.channels() } else { 1 };
        let count = size.iter().product::<u64>() as usize * channels;
        let mut targets = Vec::new();
        let mut value = |word: &&str| {
            let Some(place) = word.strip_prefix('&') else { return parse_number(element, word) };
            let (name, index) = subscripted(place, 0)?;
            let target = self.owner(self.position(name)?);
            targets.push(target);
            Some(self.address(target) + index as u64 * u64::from(self.arguments[target].element.bytes()))
        };
        let elements = match *contents {
            [] => vec![0],
            ["=", "random"] => random(element, name, count),
            ["=", "ramp", start, step] => {
                ramp(element, parse_number(element, start)?, parse_number(element, step)?, count)
            }
            ["=", ref values @ ..] if (1..=count).contains(&values.len()) => {
                values.iter().map(&mut value).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let bytes_of = |bits: &u64| bits.to_le_bytes().into_iter().take(element.bytes() as usize);
        let bytes = elements.iter().cycle().take(count).flat_map(bytes_of).collect();
        Some(Argument { name: name.into(), kind, element, bytes, unordered, original: None, skew, targets })
    }
}

fn layout(channel: Scalar, words: &[&str]) -> Option<Layout> {
    let flags = |word: &&str| match *word {
        "r" => Some(0),
        "rg" => Some(Layout::TWO_CHANNELS),
        "rgba" => Some(Layout::FOUR_CHANNELS),
        "bgra" => Some(Layout::FOUR_CHANNELS | Layout::BLUE_FIRST),
        "signed" => Some(Layout::SIGNED),
        _ => None,
    };
    let of_channel = channel.bytes() | if channel.is_float() { Layout::FLOAT } else { 0 };
    words.iter().try_fold(of_channel, |bits, word| Some(bits | flags(word)?)).map(Layout)
}

fn ramp(ty: Scalar, start: u64, step: u64, count: usize) -> Vec<u64> {
    let element = |position: u64| match ty.is_float() {
        true => float_bits(ty, float_value(ty, start) + position as f64 * float_value(ty, step)),
        false => start.wrapping_add(position.wrapping_mul(step)),
    };
    (0..count as u64).map(element).collect()
}

/// Any integers, or floating-point numbers of moderate size. The name is the seed.
fn random(ty: Scalar, name: &str, count: usize) -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(name.bytes().fold(0, |seed, byte| seed << 8 | u64::from(byte)));
    let element = |_| if ty.is_float() { float_bits(ty, rng.f64() * 200.0 - 100.0) } else { rng.u64(..) };
    (0..count).map(element).collect()
}

fn numbers(ty: Scalar, words: &[&str]) -> Option<Vec<u64>> {
    words.iter().map(|word| parse_number(ty, word)).collect()
}

/// Splits `name[number]`.
fn subscripted(word: &str, default: usize) -> Option<(&str, usize)> {
    let Some((name, subscript)) = word.split_once('[') else { return Some((word, default)) };
    Some((name, subscript.strip_suffix(']')?.parse().ok()?))
}

fn dimensions(word: &str, default: u64) -> Option<[u64; 3]> {
    let mut dimensions = [default; 3];
    for (dim, number) in word.split('x').enumerate() {
        *dimensions.get_mut(dim)? = number.parse().ok()?;
    }
    Some(dimensions)
}
