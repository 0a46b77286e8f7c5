# Each target installs what it needs first. The package itself goes in out/library.
export R_LIBS := $(CURDIR)/out/library$(if $(R_LIBS),:$(R_LIBS))
CURRENT_LIBS = $(CURDIR)/out/current:$(R_LIBS)

.PHONY: demo test integration lint check sanitize platforms coverage document vignettes benchmark \
  benchmark-batches benchmark-release

demo:
	tools/setup.sh demo
	tools/install.sh
	Rscript inst/examples/penguins.R out/penguins.png

test:
	tools/setup.sh test
	tools/install.sh
	Rscript tools/test.R

lint:
	tools/setup.sh lint
	tools/install.sh
	tools/lint.sh

# The tests of the recipes step again, with today's tidymodels from CRAN, which Debian lacks.
integration:
	tools/setup.sh integration
	tools/install.sh
	R_LIBS=$(CURRENT_LIBS) TESTS=step Rscript tools/test.R

check:
	tools/setup.sh check
	R_LIBS=$(CURRENT_LIBS) tools/check.sh

sanitize:
	tools/setup.sh test
	tools/sanitize.sh

# Runs the C core on Windows under wine, on Arm under qemu, and under ThreadSanitizer.
platforms:
	tools/setup.sh platforms
	tools/platforms.sh

coverage:
	tools/setup.sh coverage
	Rscript tools/coverage.R

document:
	tools/setup.sh lint
	Rscript -e 'roxygen2::roxygenise(load_code = roxygen2::load_source)'

# Knits the vignettes that need the real data, or too long for R CMD check. VIGNETTES picks some.
vignettes:
	tools/setup.sh vignettes
	tools/install.sh
	R_LIBS=$(CURRENT_LIBS) Rscript tools/vignettes.R $(VIGNETTES)

# PYTHON must name a Python with POT 0.9.6 or later. Both sides get the BLAS's own choice of kernels.
benchmark:
	tools/setup.sh benchmark
	tools/install.sh
	cd inst/benchmarks && for script in $(BENCHMARKS); do \
	  env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE Rscript $$script.R || exit 1; done

# The same for the script that needs Harmony 2, and for the one that needs the last release.
benchmark-batches:
	tools/setup.sh benchmark
	tools/install.sh
	cd inst/benchmarks && R_LIBS=$(CURRENT_LIBS) Rscript batches.R

benchmark-release:
	tools/setup.sh benchmark
	tools/install.sh
	mkdir -p out/release/source
	git archive $(RELEASE) | tar -x -C out/release/source
	R CMD INSTALL --library=out/release out/release/source
	cd inst/benchmarks && Rscript release.R $(CURDIR)/out/release

RELEASE = a4f0b91
BENCHMARKS = atlas speed structure compare shapes methods scale default-fit images paper-times \
  accuracy correction tuning-moons
