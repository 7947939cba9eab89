// The Load view: its arrangement, and the bars that compare the nodes.
#include "canvas/layout/load.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "advice/symptoms.h"
#include "canvas/model/format.h"
#include "canvas/model/memory_story.h"

namespace hotshard::canvas {
namespace {

constexpr float kSideBySideWidth = 520;
constexpr float kOneLine = 20;

struct BarChart {
  std::string title;
  std::string note;
  std::vector<double> values;
  double scale = 0;
  std::string (*format)(double) = nullptr;
  /// Zero where there is none.
  double limit = 0;
};

BarChart rows_chart(const Sketch& sketch) {
  const Operator& op =
      sketch.profile.operators[telling_operator(sketch.profile, sketch.request.selected_operator)];
  const bool is_cut_short = op.is_cut_short || is_aborted(sketch.profile);
  return {is_cut_short ? "Rows, cut short" : "Rows", op.label, rows_per_node(op),
          sketch.request.scales.node_rows, format_count};
}

BarChart time_chart(const Sketch& sketch, double now_ms) {
  const int only = sketch.request.selected_operator;
  const bool replaying = std::isfinite(now_ms);
  BarChart chart{
      "Busy time", replaying ? "so far" : "", {}, sketch.request.scales.busy_ms, format_time};
  for (std::size_t node = 0; node < sketch.profile.nodes.size(); node++) {
    const Worker& worker = sketch.profile.nodes[node];
    const double whole_ms =
        only < 0 ? worker.busy_ms : sketch.profile.operators[only].nodes[node].time_ms;
    chart.values.push_back(replaying ? busy_until(worker, now_ms, only) : whole_ms);
  }
  return chart;
}

BarChart memory_chart(const Sketch& sketch) {
  // A limit further away than this would flatten the bars, so it is only named.
  constexpr double kFarthestLimit = 8;
  const Profile& profile = sketch.profile;
  const int only = sketch.request.selected_operator;
  const double limit = only < 0 ? profile.node_memory_bytes : profile.work_mem_bytes;
  BarChart chart{"Peak memory",
                 "limit " + format_bytes(limit),
                 {},
                 sketch.request.scales.memory_bytes,
                 format_bytes};
  for (std::size_t node = 0; node < profile.nodes.size(); node++) {
    chart.values.push_back(only < 0 ? profile.nodes[node].peak_memory_bytes
                                    : profile.operators[only].nodes[node].memory_bytes);
  }
  if (limit <= chart.scale * kFarthestLimit) {
    chart.limit = limit;
    chart.scale = std::max(chart.scale, limit);
  }
  return chart;
}

float bar_pitch(const Sketch& sketch) {
  return sketch.profile.nodes.size() > 8 ? 14 : std::floor(17 * std::sqrt(roominess(sketch)));
}

bool note_fits_beside(const Sketch& sketch, const BarChart& chart, float width) {
  return sketch.measure(chart.title, Font::strong) + 8 + sketch.measure(chart.note) <= width;
}

/// The chart's plot starts `header` below the top, and that may leave a second line for its note.
float draw_bars(Sketch& sketch, Rect area, float header, const BarChart& chart, int straggler) {
  constexpr float kValueColumn = 52;
  const float pitch = bar_pitch(sketch);
  sketch.text({area.x, area.y + 8}, chart.title, {.font = Font::strong, .ink = Ink::text});
  const float note_x =
      area.x + (header > kOneLine ? 0 : sketch.measure(chart.title, Font::strong) + 8);
  sketch.text({note_x, area.y + header - 12}, chart.note, {.most_width = area.right() - note_x});

  const Rect plot{area.x, area.y + header, area.width - kValueColumn,
                  pitch * static_cast<float>(chart.values.size())};
  const double mean = spread_over_present(sketch.profile, chart.values).mean;
  const auto x_of = [&](double value) {
    return plot.x + (plot.width * fraction(value, chart.scale));
  };
  for (int node = 0; std::cmp_less(node, chart.values.size()); node++) {
    const double value = chart.values[node];
    const Rect row{plot.x, plot.y + (pitch * static_cast<float>(node)) + 2, plot.width, pitch - 4};
    const bool is_hot =
        (node == straggler && value > mean * notable_skew) ||
        (chart.limit > 0 && ran_out_of_memory(sketch.profile) && value > chart.limit * 0.9);
    sketch.add(Box{.rect = row, .ink = Ink::panel, .radius = 2});
    if (value > 0) {
      const Rect bar{row.x, row.y, std::max(kSmallestMark, x_of(value) - row.x), row.height};
      sketch.add(Box{.rect = bar, .ink = is_hot ? Ink::hot : Ink::quiet, .radius = 2});
    }
    sketch.text({plot.right() + 5, row.centre().y}, chart.format(value),
                {.ink = is_hot ? Ink::hot : Ink::muted});
  }
  const auto mark = [&](double value, const std::string& name, Ink ink, bool dashed) {
    sketch.add(Line{{x_of(value), plot.y - 1},
                    {x_of(value), plot.bottom() + 2},
                    ink,
                    dashed ? 1.0F : 2.0F,
                    dashed});
    const float half = sketch.measure(name) / 2;
    sketch.text({std::max(area.x + half, x_of(value)), plot.bottom() + 10}, name,
                {.ink = ink, .align = Align::centre});
  };
  if (chart.limit > 0) mark(chart.limit, "limit", Ink::hot, false);
  if (mean > 0 && chart.values.size() > 1) {
    mark(mean, "mean " + chart.format(mean), Ink::text, true);
  }
  return plot.bottom() + 18;
}

float draw_node_charts(Sketch& sketch, Rect area, double now_ms) {
  constexpr float kNarrowestChart = 130;
  constexpr float kGap = 10;
  const std::array charts{rows_chart(sketch), time_chart(sketch, now_ms), memory_chart(sketch)};
  const float room = area.width - kWorkerColumn;
  const std::size_t columns = room >= 3 * kNarrowestChart ? 3 : 1;
  const float width = (room + kGap) / static_cast<float>(columns);
  const int straggler = straggler_of(sketch.profile, sketch.request.selected_operator);
  const bool notes_fit = std::ranges::all_of(
      charts, [&](const BarChart& chart) { return note_fits_beside(sketch, chart, width - kGap); });
  const float header = notes_fit ? kOneLine : kOneLine + 14;
  float top = area.y;
  float bottom = area.y;
  for (std::size_t index = 0; index < charts.size(); index++) {
    const auto column = static_cast<float>(index % columns);
    if (column == 0) {
      top = bottom;
      for (int node = 0; std::cmp_less(node, sketch.profile.nodes.size()); node++) {
        const float y = top + header + (bar_pitch(sketch) * static_cast<float>(node));
        draw_worker_name(sketch, {area.x, y, area.width, bar_pitch(sketch)}, node, straggler);
      }
    }
    bottom = draw_bars(sketch, {area.x + kWorkerColumn + (column * width), top, width - kGap, 0},
                       header, charts.at(index), straggler) +
             6;
  }
  return bottom;
}

}  // namespace

float roominess(const Sketch& sketch) {
  if (sketch.page(0).width < kSideBySideWidth || memory_matters(sketch.profile)) return 1;
  // About what the headings, axes and legend take, and what the rest takes unstretched.
  constexpr float kFixedHeight = 235;
  const float flexible = 50 + (50 * static_cast<float>(sketch.profile.nodes.size()));
  return std::clamp((sketch.request.height - kFixedHeight) / flexible, 1.0F, 1.5F);
}

void draw_worker_name(Sketch& sketch, Rect row, int node, int straggler) {
  if (node != kLeader && node == sketch.request.selected_node) {
    sketch.add(Box{.rect = {row.x - 4, row.y, row.width + 8, row.height},
                   .ink = Ink::accent,
                   .opacity = 0.15F,
                   .radius = 3});
  }
  const bool is_hot = node != kLeader && node == straggler;
  sketch.text({row.x, row.centre().y}, node == kLeader ? "leader" : worker_name(node),
              {.ink = is_hot ? Ink::hot : Ink::muted});
}

void draw_load(Sketch& sketch) {
  const float gap = 10 * roominess(sketch) * roominess(sketch);
  const double now_ms = sketch.replay_time();
  float y = sketch.headline(load_words(sketch.profile, sketch.request.selected_operator),
                            load_knows_cause(sketch.profile));
  y = draw_timeline(sketch, sketch.page(y), now_ms) + gap;
  if (memory_matters(sketch.profile)) y = draw_memory_holders(sketch, sketch.page(y)) + gap;
  y = draw_node_charts(sketch, sketch.page(y), now_ms) + gap - 10;
  const Rect rest = sketch.page(y);
  if (rows_moved(sketch.profile, sketch.request.selected_operator) == 0) {
    y = draw_shards(sketch, rest);
  } else if (rest.width >= kSideBySideWidth) {
    const float left = std::round(rest.width * (sketch.profile.nodes.size() > 8 ? 0.46F : 0.4F));
    y = std::max(draw_exchange(sketch, {rest.x, y, left - 24, 0}),
                 draw_shards(sketch, {rest.x + left, y, rest.width - left, 0}));
  } else {
    y = draw_shards(sketch, sketch.page(draw_exchange(sketch, rest) + 12));
  }
  sketch.scene.height = y + 8;
}

}  // namespace hotshard::canvas
