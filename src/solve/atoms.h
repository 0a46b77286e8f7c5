// The current plan of a classical conditional gradient, as a mix of the vertices met so far.
// Stepping only toward new vertices converges as 1 / k. Reweighting the old ones is far quicker.
#ifndef OTADAPT_ATOMS_H
#define OTADAPT_ATOMS_H

#include "penalty.h"
#include "problem.h"

typedef struct atoms atoms;

// With `spread`, the first atom is a b'. A plan that a strong penalty spreads out is much nearer to
// that than to any few vertices. It starts without weight, and is never dropped.
atoms *atoms_new(host *h, const problem *p, bool spread);
// Replaces all other atoms by one of the same weight in all, whose entries are in the n x m
// `matrix`, and returns it.
sparse_plan atoms_restart(atoms *a, const double *matrix);
// The mix of those other atoms.
sparse_plan atoms_vertex_mix(atoms *a);
// Proposes a b' alone.
sparse_plan atoms_propose_spread(atoms *a);
bool atoms_have_room(const atoms *a);
// Returns its own copy.
sparse_plan atoms_add(atoms *a, sparse_plan vertex);
// For a quadratic penalty that is aimed at the newest atom.
void atoms_couple(host *h, atoms *a, const penalty *quadratic);
// Reads the slope of the objective toward each atom from its gradient, an n x m matrix.
void atoms_price(host *h, atoms *a, const double *gradient);
// A better mix, which stays valid until the next call. With `curved` it is the best one, to within
// `tolerance`, or the newest atom itself if a step toward that does nearly as well. Otherwise
// the newest atom takes the weight of the worst.
sparse_plan atoms_propose(host *h, atoms *a, bool curved, double tolerance);
// Goes a share `t` of the way to the proposal.
void atoms_move(atoms *a, double t);

#endif
