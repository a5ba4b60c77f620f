//! Reading, writing and asking about images.

use spirv::{Dim, Op};

use super::types::{Form, Type};
use super::value::Value;
use super::{Operands, Reader, Result};

/// SPIR-V counts orders and types of channels from 0, and OpenCL from these.
const FIRST_ORDER: i32 = 0x10b0;
const FIRST_TYPE: i32 = 0x10d0;

impl Reader<'_> {
    pub fn image(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Option<Value>> {
        let reader = match ty.scalar().form {
            Form::Float(16) => "read_imageh",
            Form::Float(_) => "read_imagef",
            _ => "read_imagei",
        };
        Ok(Some(match op {
            Op::Image => self.next(operands).and_then(|pair| self.extract(&pair, 0))?,
            Op::ImageSampleExplicitLod => {
                let pair = self.next(operands)?;
                let (image, sampler) = (self.extract(&pair, 0)?, self.extract(&pair, 1)?);
                let at = self.coordinate(operands)?;
                self.built_in(reader, "s", &[image, sampler, at], ty)?
            }
            Op::ImageRead => {
                let arguments = [self.next(operands)?, self.coordinate(operands)?];
                self.built_in(reader, "s", &arguments, ty)?
            }
            Op::ImageQueryOrder => self.channels("get_image_channel_order", FIRST_ORDER, operands)?,
            Op::ImageQueryFormat => self.channels("get_image_channel_data_type", FIRST_TYPE, operands)?,
            Op::ImageQuerySize | Op::ImageQuerySizeLod => self.image_size(ty, operands)?,
            _ => return Ok(None),
        }))
    }

    /// OpenCL C has four components where SPIR-V may have three.
    fn coordinate(&mut self, operands: &mut Operands) -> Result<Value> {
        let at = self.next(operands)?;
        match at.ty.lanes() {
            3 => self
                .components(std::slice::from_ref(&at))
                .and_then(|components| self.construct(&at.ty.scalar().by(4), &components)),
            _ => Ok(at),
        }
    }

    pub fn write_image(&mut self, operands: &mut Operands) -> Result<()> {
        let arguments = [self.next(operands)?, self.coordinate(operands)?, self.next(operands)?];
        let writer = match arguments[2].ty.scalar().form {
            Form::Float(16) => "write_imageh",
            Form::Float(_) => "write_imagef",
            _ => "__ferrocl_write_image",
        };
        self.built_in(writer, "s", &arguments, &Type::void()).map(drop)
    }

    fn channels(&mut self, query: &str, first: i32, operands: &mut Operands) -> Result<Value> {
        let answer =
            self.next(operands).and_then(|image| self.built_in(query, "s", &[image], &Type::integer(32)))?;
        self.binary("sub", &answer, &Value::int(first))
    }

    fn image_size(&mut self, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let value = self.next(operands)?;
        let image = value.ty.image()?;
        let axes = match image.dim {
            Dim::Dim2D => 2,
            Dim::Dim3D => 3,
            _ => 1,
        };
        let queries = [("get_image_width", 32), ("get_image_height", 32), ("get_image_depth", 32)]
            .into_iter()
            .take(axes);
        let ask = |(name, bits)| {
            let size = self.built_in(name, "s", std::slice::from_ref(&value), &Type::integer(bits))?;
            self.resize(&size, ty.scalar(), false)
        };
        let sizes: Vec<_> = queries
            .chain(image.is_array.then_some(("get_image_array_size", 64)))
            .map(ask)
            .collect::<Result<_>>()?;
        if let [only] = &sizes[..] { Ok(only.clone()) } else { self.construct(ty, &sizes) }
    }
}
