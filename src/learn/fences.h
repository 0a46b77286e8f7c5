// Brings stray cells in toward the rest of their column.
#ifndef OTADAPT_FENCES_H
#define OTADAPT_FENCES_H

#include "../core/columns.h"

// A column's range is taken without its `count` lowest and highest cells, and the fences stand half
// that range outside it. A column is copied as it is if that range is empty, or rests on too few.
void fence_columns(host *h, matrix_view x, int count, double *out);

#endif
