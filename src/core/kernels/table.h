#include "elementary.h"
#include "narrow.h"
#include "tile.h"
#include "scan.h"
#include "softmax.h"
#include "patch.h"
#include "entropy.h"
#include "blocks.h"
#include "clip.h"
#include "order.h"

const simd_kernels KERNELS = {
    .name = LEVEL_NAME,
    .tile = tile,
    .narrow = narrow,
    .pair = pair,
    .survey = survey,
    .column_min = column_min,
    .next_below = next_below,
    .reach = reach,
    .relax = relax,
    .sort_lanes = sort_lanes,
    .softmax = softmax,
    .weigh = weigh,
    .add_leaf = add_leaf,
    .add_patch = add_patch,
    .axpy = axpy,
    .blend = blend,
    .dot = dot,
    .times = times,
    .divide = divide,
    .clip = clip,
    .rescale = rescale,
    .shift_positive = shift_positive,
    .maxima = maxima,
    .powers = powers,
    .exponential = exponential,
    .logarithm = logarithm,
    .damp = damp,
    .cost_dot = cost_dot,
    .mixed_entropy = mixed_entropy,
    .blocks_pack = blocks_pack,
    .blocks_dot = blocks_dot,
    .blocks_axpy = blocks_axpy,
    .panel_dot = panel_dot,
    .panel_axpy = panel_axpy,
};
