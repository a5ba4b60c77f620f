//! Types, with their spelling in LLVM and their layout.

use std::fmt::{self, Display, Formatter, Write};
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use spirv::{AccessQualifier, Decoration, Dim, Op, StorageClass};

use super::{Id, Operands, Reader, Result, unsupported};
use crate::llvm::space;

/// No memory holds an object of this size.
const MAX_BYTES: u64 = 1 << 40;
/// SPIR-V's own limit on the nesting of structures.
const MAX_DEPTH: u32 = 255;

#[derive(Clone)]
pub struct Type(Rc<Description>);

pub struct Description {
    pub form: Form,
    pub size: u64,
    pub align: u64,
    /// Of a structure.
    pub volatile_members: FxHashSet<u64>,
    /// At any depth.
    pub has_volatile_member: bool,
    depth: u32,
    text: String,
}

pub enum Form {
    /// Nothing, a function, or a structure whose members are not known.
    Unsized,
    Bool,
    Integer(u32),
    Float(u32),
    Vector(Type, u32),
    Array(Type, u64),
    /// A sampled image is one too, of the image and the sampler.
    Struct(Vec<Type>),
    /// What it points to may be defined later.
    Pointer {
        space: u32,
        pointee: Id,
    },
    Image(Image),
    Sampler,
    Event,
}

#[derive(Clone, Copy)]
pub struct Image {
    pub dim: Dim,
    pub is_array: bool,
    pub access: AccessQualifier,
}

impl Image {
    /// OpenCL C's name, without `_t`.
    pub fn name(self) -> String {
        let dim = match self.dim {
            Dim::Dim2D => "2d",
            Dim::Dim3D => "3d",
            Dim::DimBuffer => "1d_buffer",
            _ => "1d",
        };
        format!("image{dim}{}", if self.is_array { "_array" } else { "" })
    }
}

impl Description {
    fn new(form: Form, size: u64, align: u64, text: String) -> Self {
        let parts = match &form {
            Form::Array(element, _) => std::slice::from_ref(element),
            Form::Struct(members) => members,
            _ => &[],
        };
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        let has_volatile_member = parts.iter().any(|part| part.has_volatile_member);
        Self { form, size, align, volatile_members: FxHashSet::default(), has_volatile_member, depth, text }
    }
}

impl Deref for Type {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.0
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Type {
    fn simple(form: Form, size: u64, text: impl Into<String>) -> Self {
        Self(Rc::new(Description::new(form, size, size.max(1), text.into())))
    }

    pub fn void() -> Self {
        Self::simple(Form::Unsized, 0, "void")
    }

    pub fn bool() -> Self {
        Self::simple(Form::Bool, 1, "i1")
    }

    pub fn integer(bits: u32) -> Self {
        Self::simple(Form::Integer(bits), (bits / 8).into(), format!("i{bits}"))
    }

    pub fn pointer(space: u32, pointee: Id) -> Self {
        Self::simple(Form::Pointer { space, pointee }, 8, format!("ptr addrspace({space})"))
    }

    fn sampler() -> Self {
        Self::simple(Form::Sampler, 8, r#"target("spirv.Sampler")"#)
    }

    /// A vector of this scalar, or with one lane the scalar.
    pub fn by(&self, lanes: u32) -> Self {
        let size = self.size * u64::from(lanes.next_power_of_two());
        if lanes == 1 {
            self.clone()
        } else {
            Self::simple(Form::Vector(self.clone(), lanes), size, format!("<{lanes} x {self}>"))
        }
    }

    fn structure(
        members: Vec<Self>,
        is_packed: bool,
        volatile_members: FxHashSet<u64>,
        text: String,
    ) -> Self {
        let align_of = |member: &Self| if is_packed { 1 } else { member.align };
        let end =
            members.iter().fold(0, |end: u64, member| end.next_multiple_of(align_of(member)) + member.size);
        let align = members.iter().map(align_of).max().unwrap_or(1);
        let plain = Description::new(Form::Struct(members), end.next_multiple_of(align), align, text);
        let has_volatile_member = plain.has_volatile_member || !volatile_members.is_empty();
        Self(Rc::new(Description { volatile_members, has_volatile_member, ..plain }))
    }

    /// Whether this is a bool or a vector of them.
    pub fn holds_bools(&self) -> bool {
        matches!(self.scalar().form, Form::Bool)
    }

    /// The type in memory, and as a member of an array or a structure. There a bool is a byte, since LLVM would
    /// pack those of a vector into bits, at which no pointer can point.
    pub fn stored(&self) -> Self {
        if self.holds_bools() { self.integers(8) } else { self.clone() }
    }

    pub fn is_void(&self) -> bool {
        self.text == "void"
    }

    pub fn lanes(&self) -> u32 {
        if let Form::Vector(_, lanes) = self.form { lanes } else { 1 }
    }

    pub fn scalar(&self) -> &Self {
        if let Form::Vector(scalar, _) = &self.form { scalar } else { self }
    }

    /// Of the numbers in its lanes.
    pub fn bits(&self) -> Result<u32> {
        match self.scalar().form {
            Form::Integer(bits) | Form::Float(bits) => Ok(bits),
            _ => Err(format!("{self} holds no numbers")),
        }
    }

    /// Integers of this width, in as many lanes.
    pub fn integers(&self, bits: u32) -> Self {
        Self::integer(bits).by(self.lanes())
    }

    pub fn member(&self, index: u64) -> Result<Self> {
        let member = match &self.form {
            Form::Vector(scalar, lanes) => Some(scalar).filter(|_| index < (*lanes).into()),
            Form::Array(element, length) => Some(element).filter(|_| index < *length),
            Form::Struct(members) => members.get(index as usize),
            _ => None,
        };
        member.cloned().ok_or_else(|| format!("{self} has no member {index}"))
    }

    pub fn image(&self) -> Result<Image> {
        if let Form::Image(image) = self.form { Ok(image) } else { Err(format!("{self} is no image")) }
    }

    /// OpenCL C's name for a type that it has built in.
    pub fn name(&self, signed: bool) -> Option<String> {
        Some(match &self.form {
            Form::Integer(bits) => {
                let name = ["char", "short", "int", "long"][bits.ilog2() as usize - 3];
                if signed { name.into() } else { format!("u{name}") }
            }
            Form::Float(bits) => ["half", "float", "double"][bits.ilog2() as usize - 4].into(),
            Form::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name(signed)?),
            Form::Image(image) => image.name() + "_t",
            Form::Sampler => "sampler_t".into(),
            _ => return None,
        })
    }
}

impl Reader<'_> {
    pub fn ty(&self, id: Id) -> Result<Type> {
        self.types.get(&id).cloned().ok_or_else(|| format!("%{id} is no type"))
    }

    pub fn next_type(&self, operands: &mut Operands) -> Result<Type> {
        self.ty(operands.word()?)
    }

    pub fn pointee(&self, pointer: &Type) -> Result<Type> {
        match pointer.form {
            Form::Pointer { pointee, .. } => self.ty(pointee),
            _ => Err(format!("{pointer} is no pointer")),
        }
    }

    pub fn define_type(&mut self, op: Op, operands: &mut Operands) -> Result<()> {
        let id = operands.word()?;
        let ty = match op {
            Op::TypeVoid | Op::TypeFunction => Type::void(),
            Op::TypeBool => Type::bool(),
            Op::TypeInt => Type::integer(one_of(operands.word()?, &[8, 16, 32, 64])?),
            Op::TypeFloat => {
                let bits = one_of(operands.word()?, &[16, 32, 64])?;
                Type::simple(
                    Form::Float(bits),
                    (bits / 8).into(),
                    ["half", "float", "double"][bits.ilog2() as usize - 4],
                )
            }
            Op::TypeVector => match (self.next_type(operands)?, one_of(operands.word()?, &[2, 3, 4, 8, 16])?)
            {
                (scalar, lanes) if matches!(scalar.form, Form::Bool | Form::Integer(_) | Form::Float(_)) => {
                    scalar.by(lanes)
                }
                (other, _) => return Err(format!("no vector holds {other}")),
            },
            Op::TypeArray => {
                let (element, length) = (self.next_member(operands)?, self.literal(operands.word()?)?);
                let (size, text) = (
                    element.size.max(1).saturating_mul(length),
                    format!("[{length} x {}]", element.stored()),
                );
                let align = element.align;
                Type(Rc::new(Description::new(Form::Array(element, length), size, align, text)))
            }
            Op::TypeStruct => self.structure_type(id, operands)?,
            Op::TypeOpaque => Type::simple(Form::Unsized, 0, "{}"),
            // Until the pointer is defined, it stands for its own pointee.
            Op::TypeForwardPointer => Type::pointer(space_of(operands)?, id),
            Op::TypePointer => Type::pointer(space_of(operands)?, operands.word()?),
            Op::TypeImage => image_type(operands)?,
            Op::TypeSampler => Type::sampler(),
            Op::TypeSampledImage => {
                let image = self.next_type(operands)?;
                let text = image.image().map(|_| format!("{{{image}, {}}}", Type::sampler()))?;
                Type::structure(vec![image, Type::sampler()], false, FxHashSet::default(), text)
            }
            Op::TypeEvent => Type::simple(Form::Event, 8, r#"target("spirv.Event")"#),
            _ => return unsupported(op),
        };
        if ty.size > MAX_BYTES || ty.depth > MAX_DEPTH {
            return Err(format!("the type has more than {MAX_BYTES} bytes or {MAX_DEPTH} levels"));
        }
        self.types.insert(id, ty);
        Ok(())
    }

    fn next_member(&self, operands: &mut Operands) -> Result<Type> {
        Some(self.next_type(operands)?)
            .filter(|ty| !matches!(ty.form, Form::Unsized))
            .ok_or_else(|| "a member has no size".into())
    }

    fn structure_type(&mut self, id: Id, operands: &mut Operands) -> Result<Type> {
        let members: Vec<_> =
            (0..operands.rest().len()).map(|_| self.next_member(operands)).collect::<Result<_>>()?;
        let is_packed = self.notes.has(id, Decoration::CPacked);
        let list = super::value::list(&members.iter().map(Type::stored).collect::<Vec<_>>());
        let body = if is_packed { format!("<{{{list}}}>") } else { format!("{{{list}}}") };
        self.spend(body.len())?;
        _ = writeln!(self.type_text, "%type.{id} = type {body}");
        Ok(Type::structure(members, is_packed, self.notes.volatile_members(id), format!("%type.{id}")))
    }
}

fn one_of(number: u32, allowed: &[u32]) -> Result<u32> {
    if allowed.contains(&number) { Ok(number) } else { Err(format!("{number} is none of {allowed:?}")) }
}

fn space_of(operands: &mut Operands) -> Result<u32> {
    Ok(match operands.choice(StorageClass::from_u32)? {
        StorageClass::Function | StorageClass::Input => space::PRIVATE,
        StorageClass::CrossWorkgroup => space::GLOBAL,
        StorageClass::UniformConstant => space::CONSTANT,
        StorageClass::Workgroup => space::LOCAL,
        StorageClass::Generic => space::GENERIC,
        other => return unsupported(other),
    })
}

fn image_type(operands: &mut Operands) -> Result<Type> {
    let (_pixel, dim) = (operands.word()?, operands.choice(Dim::from_u32)?);
    let [depth, layers, samples, _, _] = operands.words()?;
    let access = operands.choice(AccessQualifier::from_u32)?;
    match (dim, depth, layers, samples) {
        (Dim::Dim1D | Dim::Dim2D, 0, 0 | 1, 0) | (Dim::Dim3D | Dim::DimBuffer, 0, 0, 0) => {}
        _ => return Err("the device has no such kind of image".into()),
    }
    let text =
        format!(r#"target("spirv.Image", void, {}, 0, {layers}, 0, 0, 0, {})"#, dim as u32, access as u32);
    Ok(Type::simple(Form::Image(Image { dim, is_array: layers == 1, access }), 8, text))
}
