#include "ffi.h"

#include "../image/blend.h"

static picture unpack_picture(SEXP args, const char *name) {
  SEXP values = field(args, name);
  return (picture){REAL_RO(values), Rf_nrows(values), Rf_ncols(values),
                   integer_field(args, "colours")};
}

SEXP ffi_gradients(host *h, SEXP args) {
  const picture p = unpack_picture(args, "picture");
  const int *pixels = integers_field(args, "pixels");
  const int count = Rf_length(field(args, "pixels"));
  SEXP gradients = PROTECT(new_matrix(count, 2 * p.colours));
  double *out = REAL(gradients);
  for (int i = 0; i < count; i++) {
    double gradient[2 * MOST_COLOURS] = {0};
    picture_gradient(&p, (pixels[i] - 1) % p.rows, (pixels[i] - 1) / p.rows, gradient);
    for (int k = 0; k < 2 * p.colours; k++) {
      out[i + (size_t)k * count] = gradient[k];
    }
    host_work(h, 20);
  }
  UNPROTECT(1);
  return gradients;
}

SEXP ffi_blend(host *h, SEXP args) {
  const int *offset = integers_field(args, "offset");
  const blend_job job = {.source = unpack_picture(args, "source"),
                         .target = unpack_picture(args, "target"),
                         .mask = LOGICAL_RO(field(args, "mask")),
                         .offset = {offset[0], offset[1]},
                         .clip = integer_field(args, "clip"),
                         .affine = numbers_field(args, "affine"),
                         .mapped = numbers_field(args, "mapped")};
  const size_t size = (size_t)Rf_xlength(field(args, "target"));
  SEXP out = PROTECT(new_numbers(job.target.values, size));
  blend(h, &job, REAL(out));
  UNPROTECT(1);
  return out;
}
