#include "core/model/sums.h"

#include <Eigen/Core>

#include "core/threads.h"

namespace banditclust {
namespace {

// A member's expected terms and their products, times its share.
template <Index Terms>
struct Moments {
  using Pulls = Eigen::Array<double, Terms, 1>;
  using Products = Eigen::Array<double, Terms*(Terms + 1) / 2, 1>;

  Moments(const Member& member, const StandardFactors& standard) {
    pulls(0) = products(0) = member.share;
    if (Terms == 1) return;
    const Latent latent = standard.of(member);
    for (Index high = 1, pair = 1; high < Terms; ++high) {
      products(pair++) = pulls(high) = member.share * latent.factors[high - 1];
      for (Index low = 1; low <= high; ++low)
        products(pair++) = pulls(high) * latent.factors[low - 1] +
                           member.share * latent.covariance[high - 1][low - 1];
    }
  }

  Pulls pulls;
  Products products;
};

}  // namespace

std::vector<char> full_rows(const Data& data) {
  const auto graded =
      std::count_if(data.columns.begin(), data.columns.end(), std::mem_fn(&Column::is_graded));
  const auto is_single = [&data](const Entry& cell) {
    return cell.weight == 1 && data.columns[cell.task].is_graded();
  };
  std::vector<char> is_full;
  is_full.reserve(data.rows.size());
  for (const Row& row : data.rows)
    is_full.push_back(
        static_cast<char>(graded > 0 && size_of(row) >= graded &&
                          std::count_if(row.begin(), row.end(), is_single) == graded));
  return is_full;
}

template <Index Terms>
void Sums::add_members(const Source& source, Label first, Label end) {
  using Pulls = typename Moments<Terms>::Pulls;
  using Products = typename Moments<Terms>::Products;
  // Full rows add the same products on every graded column, so those are added up once.
  std::vector<std::pair<double, Products>> full(end, {0, Products::Zero()});
  const auto add = [&](const Member& member) {
    const Moments<Terms> moments(member, source.standard);
    const double share = member.share;
    const double scale = member.latent.scale;
    const bool is_full = source.is_full[member.expert] != 0;
    if (is_full) {
      full[member.label].first += share;
      full[member.label].second += scale * moments.products;
    }
    const Law* laws = source.laws[member.label].data();
    double* own = &sums_[place(0, member.label)];
    for (const Entry& cell : source.data.rows[member.expert]) {
      const Law& law = laws[cell.task];
      const bool is_graded = law.precision > 0;
      // A two-valued cell's parabola is drawn where its expert was explained.
      const auto [precision, pull] =
          law.site(cell, is_graded ? Normal{} : law.at(member.latent, Terms - 1), scale);
      double* sums = own + static_cast<std::size_t>(cell.task) * width(Terms);
      sums[1] += share * pull * cell.value;
      Eigen::Map<Pulls>(sums + 2) += pull * moments.pulls;
      if (is_graded && is_full) continue;
      sums[0] += share;
      Eigen::Map<Products>(sums + 2 + Terms) += precision * moments.products;
    }
  };
  for (const Slice& slice : source.slices) {
    for (const Member& member : slice.members) {
      if (member.label >= first && member.label < end) add(member);
    }
  }
  for (Label label = first; label < end; ++label) {
    for (Index column = 0; column < columns_ && full[label].first > 0; ++column) {
      if (!source.data.columns[column].is_graded()) continue;
      double* sums = &sums_[place(column, label)];
      sums[0] += full[label].first;
      Eigen::Map<Products>(sums + 2 + Terms) += full[label].second;
    }
  }
}

void Sums::add_up(const Source& source, Index factors, const Poll& poll) {
  constexpr std::array<decltype(&Sums::add_members<1>), kFactorCapacity + 1> kByFactors{
      &Sums::add_members<1>, &Sums::add_members<2>, &Sums::add_members<3>, &Sums::add_members<4>,
      &Sums::add_members<kFactorCapacity + 1>};
  terms_ = factors + 1;
  columns_ = size_of(source.data.columns);
  sums_.assign(place(0, size_of(source.laws)), 0);
  if (columns_ == 0) return;
  const auto add = [&](Label first, Label end, const Poll&) {
    if (first < end) (this->*kByFactors.at(factors))(source, first, end);
  };
  share_range(size_of(source.laws), count_cells(source.data.rows) * (1 + terms_), add, poll);
}

}  // namespace banditclust
