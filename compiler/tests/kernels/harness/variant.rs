//! The ways in which a case is compiled to native code.

use ferrocl_abi::facts::{Bias, COMPACT_LIMIT, Effort, Facts, MAX_ALIGNMENT, near_words};
use ferrocl_abi::signature::Signature;
use ferrocl_ir::spmd::GangChoice;
use ferrocl_os::arch::CpuLevel;

use super::case::{Kind, Launch};
use super::run::argument_block;

/// What a variant may ask for. A fact that does not hold for a launch is left out there.
pub const OPTIONS: [&str; 7] =
    ["compact", "thorough", "zero-offset", "local-size", "global-size", "arguments", "disjoint"];

/// Written as a CPU level, any of [`OPTIONS`], and perhaps `gang` with the fields of a [`GangChoice`] or
/// `bias` with those of a [`Bias`].
#[derive(Clone)]
pub struct Variant {
    pub cpu: CpuLevel,
    pub options: Vec<&'static str>,
    pub gang: Option<GangChoice>,
    pub bias: Bias,
}

impl Variant {
    pub fn plain(cpu: CpuLevel, options: &[&'static str]) -> Self {
        Self { cpu, options: options.into(), gang: None, bias: Bias::default() }
    }

    /// At each level: the first variant of a kernel, the one for huge launches, and the best one.
    pub fn usual() -> Vec<Self> {
        let at_level = |cpu| [&["compact"][..], &[], &OPTIONS].map(|options| Self::plain(cpu, options));
        CpuLevel::available().flat_map(at_level).collect()
    }

    pub fn parse(words: &[&str]) -> Option<Self> {
        let (cpu, words) = words.split_first()?;
        let (words, bias) = match *words {
            [ref words @ .., "bias", rank, unroll_log2, other_order] => {
                let (rank, unroll_log2) = (rank.parse().ok()?, unroll_log2.parse().ok()?);
                (words, Bias { rank, unroll_log2, other_order: other_order.parse().ok()? })
            }
            _ => (words, Bias::default()),
        };
        let (words, gang) = match *words {
            [ref words @ .., "gang", lanes, width, registers, lane_axis, row_axis] => {
                let (lanes, width, registers) =
                    (lanes.parse().ok()?, width.parse().ok()?, registers.parse().ok()?);
                let (lane_axis, row_axis) = (lane_axis.parse().ok()?, row_axis.parse().ok()?);
                (words, Some(GangChoice { lanes, width, registers, lane_axis, row_axis }))
            }
            _ => (words, None),
        };
        let option = |word| OPTIONS.into_iter().find(|option| option == word);
        Some(Self {
            cpu: cpu.parse().ok()?,
            options: words.iter().map(option).collect::<Option<_>>()?,
            gang,
            bias,
        })
    }

    pub fn facts(&self, signature: &Signature, launch: &Launch) -> Facts {
        let asks = |option| self.options.contains(&option);
        let range = &launch.range;
        let integers = (0..).zip(signature.arguments.iter().zip(&launch.arguments));
        let integers = integers
            .filter(|(_, (declared, _))| asks("arguments") && declared.kind.can_be_fact())
            .map(|(position, (_, given))| match given.kind {
                Kind::Image(image) => (position, image.layout.0.into()),
                _ => (position, given.elements(&given.bytes)[0]),
            });
        let is_whole = !signature.observes_groups
            || (0..3).all(|dim| range.global_size[dim].is_multiple_of(range.local_size[dim]));
        let skews = launch.arguments.iter().fold(u64::from(MAX_ALIGNMENT), |bits, given| bits | given.skew);
        Facts {
            checked: false,
            whole_groups: asks("compact") && is_whole,
            effort: if asks("thorough") { Effort::Thorough } else { Effort::Quick },
            compact: asks("compact")
                && (0..3).all(|dim| range.global_offset[dim] + range.global_size[dim] <= COMPACT_LIMIT),
            zero_offset: asks("zero-offset") && range.global_offset == [0; 3],
            local_size: (asks("local-size") && signature.observes_groups)
                .then(|| range.local_size.map(|size| size as u32)),
            work_dim: asks("zero-offset").then_some(range.work_dim as u8),
            tile: asks("global-size").then(|| {
                let [x, y, z] = if signature.observes_groups { range.local_size } else { range.global_size };
                [x.max(range.global_size[0]), y, z].map(|size| size.min(1 << 10) as u32)
            }),
            global_size: (asks("global-size") && is_whole).then_some(range.global_size),
            arguments: integers.collect(),
            disjoint: asks("disjoint") && launch.arguments.iter().all(|argument| argument.original.is_none()),
            alignment: if asks("arguments") { 1 << skews.trailing_zeros() } else { 0 },
            near_words: if asks("compact") {
                near_words(signature, &argument_block(signature, launch, |_| 0))
            } else {
                0
            },
            bias: self.bias,
        }
    }
}

impl std::fmt::Display for Variant {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", self.cpu)?;
        self.options.iter().try_for_each(|option| write!(f, " {option}"))?;
        if let Some(GangChoice { lanes, width, registers, lane_axis, row_axis }) = self.gang {
            write!(f, " gang {lanes} {width} {registers} {lane_axis} {row_axis}")
        } else if self.bias != Bias::default() {
            let Bias { rank, unroll_log2, other_order } = self.bias;
            write!(f, " bias {rank} {unroll_log2} {other_order}")
        } else {
            Ok(())
        }
    }
}
