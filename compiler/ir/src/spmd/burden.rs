//! Estimates what linearization adds to a function.
//!
//! Where lanes can part in many ways with many values, that is the product of the two. Such code takes far longer to
//! compile than scalar code, and spends its time on masks and blends.

use ferrocl_abi::facts::Effort;

use super::gang::Gang;
use super::regions::Regions;
use super::shape::Shape;
use super::uniformity::{Scope, Speculation, Uniformity};
use crate::Block;
use crate::transform::canonical::Canonical;

/// Keeping a waiting value through this many blocks costs as much as one blend.
const KEPT_PER_BLEND: usize = 16;

/// Whether a gang would have too many blends to do for the size of the functions.
pub fn is_excessive(regions: &Regions, callees: &[&Canonical], gang: Gang, effort: Effort) -> bool {
    let regions = regions.regions.iter().map(|region| (&region.flow, Shape::UNIFORM));
    let mut flows = regions.chain(callees.iter().map(|&flow| (flow, gang.varying())));
    let size: usize = flows.clone().map(|(flow, _)| flow.size()).sum();
    let allowed = match effort {
        Effort::Quick => 1000 + size / 2,
        Effort::Thorough => 4000 + 2 * size,
    };
    let spend = |left: usize, (flow, arguments)| left.checked_sub(blends(flow, arguments, gang, left)?);
    flows.try_fold(allowed, spend).is_none()
}

/// May give nothing if they are more than the limit.
fn blends(flow: &Canonical, arguments: Shape, gang: Gang, limit: usize) -> Option<usize> {
    let function = &flow.function;
    let parameters = vec![arguments; function.parameters().len()];
    let scope = Scope { parameters, ..Scope::gang(gang, Speculation::None) };
    let steps = Uniformity::within(flow, &scope, limit * KEPT_PER_BLEND)?.steps;
    let with_mask = |block: Block| function.blocks[block].parameters.len() + 1;
    let (mut blended, mut kept) = (0, 0);
    for &block in &flow.cfg.order {
        blended +=
            function.successors(block).filter(|&next| steps[next].merges).map(with_mask).sum::<usize>();
        kept += steps[block].waiting.iter().copied().map(with_mask).sum::<usize>();
    }
    Some(blended + kept / KEPT_PER_BLEND)
}
