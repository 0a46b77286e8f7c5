// The vector kernels. Each is written once, in kernels/, and compiled for every vector width.
//
// A `cost` argument is a column of `n` entries, and is never read past its end. Every other array
// is scratch memory, which kernels may read up to the next multiple of BLOCK; an array that they
// write must be that long.
#ifndef OTADAPT_SIMD_H
#define OTADAPT_SIMD_H

#include "host.h"

// macOS saves AVX-512 state lazily, and so does not report it.
#ifdef __x86_64__
#define HAVE_AVX2 1
#ifndef __APPLE__
#define HAVE_AVX512 1
#endif
#endif

// Points go BLOCK to a strip, and LEAF to a leaf of a tree. Stored columns go PANEL to a panel.
enum { BLOCK = 8, LEAF = 4 * BLOCK, PANEL = 4 };

static inline int padded(int n) {
  return divide_up(n, BLOCK) * BLOCK;
}

// Coordinate k of point i is values[i * point_step + k * coordinate_step].
typedef struct {
  const double *values;
  int count, dim;
  size_t point_step, coordinate_step;
} point_view;

// Points for the tile kernel. The first `in_place.count`, in whole strips, are read where
// they lie. The rest are packed in strips of BLOCK points, a coordinate after another. Strips come
// in pairs, filled up with zeros.
typedef struct {
  double *values;
  int count, dim;
  point_view in_place;
  double narrowing; // Unless 0, each value holds two coordinates times this, in single precision
} packed_points;

// Point i, and those that follow it in its strip.
static inline point_view points_from(const packed_points *points, int i) {
  point_view view = points->in_place;
  if (i < view.count) {
    view.values += (size_t)i * view.point_step;
    return view;
  }
  const size_t strip = (size_t)((i - view.count) / BLOCK);
  return (point_view){points->values + strip * (size_t)points->dim * BLOCK + i % BLOCK,
                      BLOCK - i % BLOCK, points->dim, 1, BLOCK};
}

typedef enum {
  PAIR_SQUARED,
  PAIR_EUCLIDEAN,
  PAIR_MANHATTAN,
  PAIR_PRODUCT,
  PAIR_NARROW_PRODUCT // Of narrowed points, at twice the speed
} pair_function;

// Sums of this many values are made in registers, which keeps their points in the cache.
enum { TILE_DEPTH = 512 };

// out[i + j * stride] = factor * function(x[first_x + i], y[first_y + j]).
typedef struct {
  const packed_points *x, *y; // Points of `x` that are in place must have a `point_step` of 1
  pair_function function;
  double factor;
  bool accumulate;      // Adds what `out` holds. Not for a root
  int first_x, count_x; // `first_x` is a multiple of 2 * BLOCK
  int first_y, count_y; // `first_y` is a multiple of BLOCK
  double *out;
  size_t stride;
} tile_job;

typedef struct {
  double min, max; // Over the entries below infinity
  bool forbidden, missing;
} cost_range;

// The extent of a box along an axis. Over the box, a potential lies below a plane that rises from
// the low corner with slope 2 * factor * shift. One more entry holds the plane's level as `low`.
typedef struct {
  double low, high, shift;
} box_axis;

// A bound from a box is loosened by this share of its terms, which is more than a tile's rounding.
static const double BOX_ROUNDING = 1e-14;

// A strip of packed points that want the reduced costs C - f - g up to their bounds.
typedef struct {
  const double *strip;
  double g[BLOCK], bound[BLOCK];
} box_queries;

typedef struct {
  double closest;   // No reduced cost in the box is lower
  unsigned queries; // A bit for each that the box may serve
} box_reach;

// Looks down a column for entries whose key is below `bound` or row_bound[i].
typedef struct {
  const double *cost, *f, *row_bound;
  const double *discount; // Null for none
  double g, bound;
} column_search;

// The key of a reduced cost, when negative ones are discounted by a factor in (0, 1].
static inline double discounted(double reduced, const double *discounts, int i) {
  return discounts == NULL ? reduced : greater(reduced, reduced * discounts[i]);
}

static inline double search_key(const column_search *s, int i) {
  return discounted(s->cost[i] - s->f[i] - s->g, s->discount, i);
}

// The weights exp((f[i] - cost[i] + g) / entropy + shift[i] - peak), whose sum is moderate.
typedef struct {
  double peak, sum, cost_sum;
} softmax_sums;

// Adds to each query's sums the values of a leaf's points, under the weights
// exp((least[query] - cost + f[point]) / entropy). Those below exp(-depth) add exactly nothing.
typedef struct {
  int count, queries, width; // At most LEAF; at most 2 * BLOCK; a multiple of BLOCK
  const double *costs;       // 2 * BLOCK for each point
  const double *f, *least;
  const double *values; // `width` for each point
  double entropy, depth;
  double *sums; // 2 * BLOCK for each column of values
} leaf_job;

// In more dimensions the boxes of a tree overlap, and no leaf can be skipped.
enum { MOST_NEAR_DIMENSIONS = 12 };

// Neighbouring points in single precision, up to this many.
enum { PATCH = 4 * LEAF };

// For a query at z from the centre, in widths of the kernel, a point at u has the weight
// 2^(the query's level + the patch's + its own + <u, z> - |z|^2 / 2).
typedef struct {
  int count; // A multiple of BLOCK
  double centre[MOST_NEAR_DIMENSIONS], level;
  const float *strips; // BLOCK points at a time: each coordinate of u, and then their levels
  const float *values; // As in a leaf_job, but less their `origin`
  const double *origin;
} narrow_patch;

// A leaf_job for a patch. Its `depth` is an exponent of 2, and is below 64.
typedef struct {
  const narrow_patch *patch;
  int dim, width, depth;
  const double *queries, *levels; // 2 * BLOCK for each coordinate; as many
  double per_unit;
  double *sums;
} patch_job;

// Which blocks of a column to keep, by their largest entries. None up to `least` is, and all from
// `certain` on are. One between is kept by lot, and divided by its chance of that.
typedef struct {
  double least, certain;
  uint32_t lot; // Of the first block
  bool whole;   // Blocks that fail are kept too. Only without lots
} block_sieve;

// Lots advance by these steps down a column and along a row, which spreads them evenly both ways.
// They are 2^32 over the plastic number, and over its square.
static const uint32_t LOT_STEP = 3242174889U, LOT_STEP_ACROSS = 2447445414U;

typedef struct {
  double first, second, fourth;
} power_sums;

typedef struct {
  double sum, slope;
} clipped_sums;

// A function of the step along a line, and its first two derivatives.
typedef struct {
  double value, slope, curvature;
} curve_point;

typedef struct {
  const char *name;
  void (*tile)(const tile_job *job);
  // Narrows a strip whose coordinates lie `step` apart. Times `factor`, none may be above 1e9.
  void (*narrow)(int dim, const double *strip, size_t step, double factor, double *narrowed);
  // The same function, between the first points of two views.
  double (*pair)(pair_function function, point_view x, point_view y);

  // Widens `range`, and lowers row_min[i] to cost[i] - g.
  void (*survey)(const double *cost, int n, double g, double *row_min, cost_range *range);
  // The least cost[i] - f[i].
  double (*column_min)(const double *cost, int n, const double *f);
  // The first such entry in [from, to); else `to`.
  int (*next_below)(const column_search *search, int from, int to);
  box_reach (*reach)(pair_function function, double factor, int dim, const box_axis *box,
                     const box_queries *queries);
  // Lowers distance[i] to cost[i] - f[i] + offset, and then sets from[i] to `label`. Returns the
  // first place of the least distance, or -1 if none is below infinity.
  int (*relax)(const double *cost, int n, const double *f, double offset, double label,
               double *distance, double *from);
  // Sorts BLOCK lists at once. Value i of list k is values[i * BLOCK + k], and `n` is padded.
  void (*sort_lanes)(int n, double *values);

  // It takes one reading if the `guess` is near enough to serve as the peak, and else three.
  softmax_sums (*softmax)(const double *cost, int n, const double *f, double g, double entropy,
                          const double *shift, double guess, double *weights);
  // The same for a given `peak`, which is known to be near enough.
  softmax_sums (*weigh)(const double *cost, int n, const double *f, double g, double entropy,
                        const double *shift, double peak, double *weights);
  void (*add_leaf)(const leaf_job *job);
  void (*add_patch)(const patch_job *job);
  // y += factor * x.
  void (*axpy)(int n, double factor, const double *x, double *y);
  // y = (1 - t) y + t x, which keeps signs and is exact at both ends.
  void (*blend)(int n, double t, const double *x, double *y);
  double (*dot)(int n, const double *x, const double *y);

  void (*times)(int n, const double *x, const double *y, double *product);
  void (*divide)(int n, const double *x, const double *y, double *quotient);
  // y = max(0, x + shift * slopes), with its derivative in `shift`, and the sums of both.
  clipped_sums (*clip)(int n, const double *x, const double *slopes, double shift, double *y,
                       double *y_slopes);
  // y = (x - origin) * multiplier + addend.
  void (*rescale)(int n, const double *x, double origin, double multiplier, double addend,
                  double *y);
  // y = max(0, y + factor * x + shifts + shift).
  void (*shift_positive)(int n, const double *x, double factor, const double *shifts, double shift,
                         double *y);
  // y = the larger of x and y.
  void (*maxima)(int n, const double *x, double *y);
  // The weighted sums of powers of x - origin - shift.
  power_sums (*powers)(int n, const double *x, double origin, double shift, const double *weights);
  // y = exp(factor * x), for exponents below 709.
  void (*exponential)(int n, double factor, const double *x, double *y);
  // y = log(x), where x is taken as at least `least`, a positive normal number.
  void (*logarithm)(int n, const double *x, double least, double *y);
  // y = centre + knee * asinh((x - centre) / knee).
  void (*damp)(int n, const double *x, const double *centre, double knee, double *y);
  // A dot product, for a `cost` that is infinite only where `mass` is zero.
  double (*cost_dot)(int n, const double *cost, const double *mass);
  // The sum of x log x at x = (1 - t) from + t to, but with slope sum((to - from) log x).
  curve_point (*mixed_entropy)(int n, const double *from, const double *to, double t);

  // Keeps the blocks of factor * x * row_factor that pass the sieve, and returns their count.
  int (*blocks_pack)(int n, double factor, const double *x, const double *row_factor,
                     block_sieve sieve, float *values, int32_t *rows);
  double (*blocks_dot)(int count, const float *values, const int32_t *rows, const double *x);
  // y += factor * the values, or their squares.
  void (*blocks_axpy)(int count, const float *values, const int32_t *rows, double factor,
                      bool squared, double *y);
  // The same for a panel of whole columns, of `n` padded entries, that lie one after another.
  void (*panel_dot)(int n, const float *values, const double *x, double *sums);
  void (*panel_axpy)(int n, const float *values, const double *factors, double *y);
} simd_kernels;

extern const simd_kernels *simd;

// Level 0 is the 128-bit baseline; the last level is the widest that this processor runs.
int simd_level_count(void);
const simd_kernels *simd_level(int level);

#endif
