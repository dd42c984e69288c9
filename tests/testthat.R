library(testthat)
library(banditclust)

test_check("banditclust")
