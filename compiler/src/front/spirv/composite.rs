//! Vectors, arrays and structures as values.

use spirv::Op;

use super::types::{Form, Type};
use super::value::{Value, emit};
use super::{Operands, Reader, Result};

/// In a shuffle, this stands for any component.
const ANY: u32 = u32::MAX;

impl Reader<'_> {
    pub fn composite(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Option<Value>> {
        Ok(Some(match op {
            Op::CopyObject | Op::ExpectKHR => self.next(operands)?,
            Op::CopyLogical => self.next(operands).and_then(|value| self.copy_as(&value, ty))?,
            Op::CompositeConstruct | Op::SampledImage => {
                let mut members = self.all(operands.rest())?;
                if ty.lanes() > 1 {
                    members = self.components(&members)?;
                }
                self.construct(ty, &members)?
            }
            Op::CompositeExtract => {
                let whole = self.next(operands)?;
                operands.rest().iter().try_fold(whole, |whole, &index| self.extract(&whole, index.into()))?
            }
            Op::CompositeInsert => self
                .several(operands)
                .and_then(|[member, whole]| self.insert(&whole, member, operands.rest()))?,
            Op::VectorExtractDynamic => {
                let [vector, index] = self.several(operands)?;
                emit!(self, vector.ty.scalar(), "extractelement {vector}, {index}")?
            }
            Op::VectorInsertDynamic => {
                let [vector, component, index] = self.several(operands)?;
                emit!(self, &vector.ty, "insertelement {vector}, {component}, {index}")?
            }
            Op::VectorShuffle => {
                let all = self.several::<2>(operands).and_then(|sources| self.components(&sources))?;
                let pick = |&index: &u32| match index {
                    ANY => Ok(Value::undefined(ty.scalar())),
                    _ => all
                        .get(index as usize)
                        .cloned()
                        .ok_or_else(|| format!("there is no component {index}")),
                };
                self.construct(ty, &operands.rest().iter().map(pick).collect::<Result<Vec<_>>>()?)?
            }
            _ => return Ok(None),
        }))
    }

    pub fn extract(&mut self, whole: &Value, index: u64) -> Result<Value> {
        let ty = whole.ty.member(index)?;
        match whole.ty.form {
            Form::Vector(..) => emit!(self, &ty, "extractelement {whole}, i32 {index}"),
            _ => emit!(self, &ty.stored(), "extractvalue {whole}, {index}")
                .and_then(|member| self.out_of_storage(member, &ty)),
        }
    }

    fn insert(&mut self, whole: &Value, member: Value, path: &[u32]) -> Result<Value> {
        let Some((&index, deeper)) = path.split_first() else { return Ok(member) };
        whole.ty.member(index.into())?;
        let member = match deeper {
            [] => member,
            _ => self.extract(whole, index.into()).and_then(|inner| self.insert(&inner, member, deeper))?,
        };
        match whole.ty.form {
            Form::Vector(..) => emit!(self, &whole.ty, "insertelement {whole}, {member}, i32 {index}"),
            _ => self
                .for_storage(member)
                .and_then(|member| emit!(self, &whole.ty, "insertvalue {whole}, {member}, {index}")),
        }
    }

    pub fn construct(&mut self, ty: &Type, members: &[Value]) -> Result<Value> {
        (0..).zip(members).try_fold(Value::undefined(ty), |whole, (index, member)| {
            self.insert(&whole, member.clone(), &[index])
        })
    }

    /// The scalars of several scalars and vectors.
    pub fn components(&mut self, values: &[Value]) -> Result<Vec<Value>> {
        let places = values.iter().flat_map(|value| (0..value.ty.lanes()).map(move |lane| (value, lane)));
        places
            .map(
                |(value, lane)| {
                    if value.ty.lanes() == 1 { Ok(value.clone()) } else { self.extract(value, lane.into()) }
                },
            )
            .collect()
    }

    /// Has `operation` work on one component at a time of the first `count` arguments.
    pub fn for_each_component(
        &mut self,
        arguments: &[Value],
        count: usize,
        mut operation: impl FnMut(&mut Self, Vec<Value>) -> Result<Value>,
    ) -> Result<Vec<Value>> {
        let lanes = arguments.first().map_or(1, |first| first.ty.lanes());
        let for_lane = |lane: u32| {
            let mut arguments = arguments.to_vec();
            for vector in arguments.iter_mut().take(count).filter(|_| lanes > 1) {
                *vector = self.extract(vector, lane.into())?;
            }
            operation(self, arguments)
        };
        (0..lanes).map(for_lane).collect()
    }

    /// The scalar or vector that has these components.
    pub fn join(&mut self, ty: &Type, components: &[Value]) -> Result<Value> {
        if let [only] = components { Ok(only.clone()) } else { self.construct(ty, components) }
    }

    /// The same members, in a type of another name.
    fn copy_as(&mut self, value: &Value, ty: &Type) -> Result<Value> {
        let count = match &ty.form {
            Form::Array(_, length) => *length,
            Form::Struct(members) => members.len() as u64,
            _ => return Ok(value.clone()),
        };
        let copy =
            |index| self.extract(value, index).and_then(|member| self.copy_as(&member, &ty.member(index)?));
        let members: Vec<_> = (0..count).map(copy).collect::<Result<_>>()?;
        self.construct(ty, &members)
    }
}
