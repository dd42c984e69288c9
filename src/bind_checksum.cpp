// A checksum of plain R data that is the same in every R version, locale and platform, which
// hashes of serialised objects are not. It is part of the study format: docs/study-format.md.
#include <algorithm>
#include <boost/crc.hpp>
#include <cstring>
#include <numeric>
#include <string>

#include "bind.h"

namespace {

using banditclust::mix;

std::uint64_t fold_number(std::uint64_t state, double number) {
  std::uint64_t bits = 1;  // for every kind of NA
  if (!std::isnan(number)) std::memcpy(&bits, &number, sizeof bits);
  return mix(state, bits);
}

std::uint64_t fold_text(std::uint64_t state, SEXP text) {
  if (text == NA_STRING) return mix(state, 1);
  for (const char* byte = CHAR(text); *byte != 0; ++byte) {
    state = mix(state, static_cast<unsigned char>(*byte));
  }
  return mix(state, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
std::uint64_t fold(std::uint64_t state, SEXP data, int depth) {
  constexpr int kMostDepth = 8;
  if (depth > kMostDepth) return state;
  const R_xlen_t length = Rf_xlength(data);
  state = mix(mix(state, TYPEOF(data)), length);
  const auto fold_all = [=](const auto* first, auto fold_one) {
    return std::accumulate(first, first + length, state, fold_one);
  };
  switch (TYPEOF(data)) {
    case LGLSXP:
      return fold_all(LOGICAL_RO(data), fold_number);
    case INTSXP:
      return fold_all(INTEGER_RO(data), fold_number);
    case REALSXP:
      return fold_all(REAL_RO(data), fold_number);
    case STRSXP:
      return fold_all(STRING_PTR_RO(data), fold_text);
    case VECSXP:
      for (R_xlen_t place = 0; place < length; ++place)
        state = fold(state, VECTOR_ELT(data, place), depth + 1);
      return fold(state, Rf_getAttrib(data, R_NamesSymbol), depth + 1);
    default:
      return state;
  }
}

}  // namespace

// 53 bits, as a double.
// [[Rcpp::export(rng = false)]]
double checksum(SEXP data) { return static_cast<double>(fold(0, data, 0) >> 11U); }

// A checksum of the matrix whose row i is row `groups[i]` of `centres`. It is the same however the
// matrix is factored, and takes time of the order of the two factors' sizes.
// [[Rcpp::export(rng = false)]]
double checksum_of_rows(const Rcpp::NumericMatrix& centres, const Rcpp::IntegerVector& groups) {
  std::vector<std::uint64_t> rows(centres.nrow());
  for (int task = 0; task < centres.ncol(); ++task) {
    for (int row = 0; row < centres.nrow(); ++row) {
      rows[row] = fold_number(rows[row], centres(row, task) + 0.0);
    }
  }
  std::uint64_t state = 0;
  for (const int group : groups) state = mix(state, rows.at(group - 1));
  return static_cast<double>(state >> 11U);
}

// For each of a table's `rows`, a checksum of its answers in any order. A value counts to about
// seven digits, so that it may have passed through a file.
// [[Rcpp::export(rng = false)]]
std::vector<double> checksum_by_row(const Rcpp::IntegerVector& row, const Rcpp::IntegerVector& task,
                                    const Rcpp::NumericVector& value, int rows) {
  std::vector<std::uint64_t> sums(rows);
  for (R_xlen_t place = 0; place < value.size(); ++place) {
    const double rounded = static_cast<float>(std::clamp(value[place], -1e38, 1e38)) + 0.0;
    sums.at(row[place] - 1) += fold_number(mix(0, task[place]), rounded);
  }
  std::vector<double> checksums;
  checksums.reserve(sums.size());
  for (const std::uint64_t sum : sums) checksums.push_back(static_cast<double>(sum >> 11U));
  return checksums;
}

// [[Rcpp::export(rng = false)]]
double checksum_of_bytes(const Rcpp::RawVector& bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.begin(), bytes.size());
  return crc.checksum();
}
