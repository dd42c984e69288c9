// Quick looks at many short strings. A regular expression costs ten times as much for each.
#include <algorithm>
#include <string_view>

#include "bind.h"

namespace {

// False for NA.
template <class Test>
Rcpp::LogicalVector test_each(const Rcpp::CharacterVector& texts, Test test) {
  Rcpp::LogicalVector passed(Rcpp::no_init(texts.size()));
  const SEXP* first = STRING_PTR_RO(texts);
  std::transform(first, first + texts.size(), passed.begin(), [&test](SEXP text) {
    return text != NA_STRING && test(std::string_view(CHAR(text), LENGTH(text)));
  });
  return passed;
}

// Takes from the front of `text` up to `most` of these `bytes`, and says how many.
std::size_t skip(std::string_view& text, std::string_view bytes,
                 std::size_t most = std::string_view::npos) {
  const std::size_t count = std::min({text.find_first_not_of(bytes), text.size(), most});
  text.remove_prefix(count);
  return count;
}

}  // namespace

// Does it begin or end with anything but a visible ASCII character?
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector may_be_padded(const Rcpp::CharacterVector& texts) {
  const auto visible = [](char byte) { return byte >= '!' && byte <= '~'; };
  return test_each(texts, [&](std::string_view text) {
    return !text.empty() && !(visible(text.front()) && visible(text.back()));
  });
}

// Is it a plain number, with one of these decimal `marks` or none, and perhaps an exponent?
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector is_number_text(const Rcpp::CharacterVector& texts, const std::string& marks) {
  constexpr std::string_view kDigits = "0123456789";
  return test_each(texts, [&](std::string_view text) {
    skip(text, "+-", 1);
    std::size_t digits = skip(text, kDigits);
    if (skip(text, marks, 1) > 0) digits += skip(text, kDigits);
    if (digits > 0 && skip(text, "e", 1) > 0) {
      skip(text, "+-", 1);
      digits = skip(text, kDigits);
    }
    return digits > 0 && text.empty();
  });
}
