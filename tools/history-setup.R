# Loads the simulation of whole histories, on the build that tools/test.R installed.
source("tools/setup.R")
library(banditclust)
`%||%` <- rlang::`%||%`
invisible(lapply(Sys.glob("tests/testthat/helper-*.R"), source))
