// The Cluster view's timeline: commits, elections and errors, with each fault marked. A user may
// think for minutes between two statements, so the axis is cut wherever nothing happened for long.
#include <algorithm>
#include <cmath>
#include <map>

#include "canvas/layout/cluster.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

using Kind = ClusterEvent::Kind;
using Events = std::span<const ClusterEvent>;

/// Longer than the silence that starts an election, which is thus drawn to scale.
constexpr double kLongPauseMs = 1500;
constexpr float kLanePitch = 16;

/// Time across the plot, in stretches of one scale with a cut of fixed width between them.
class CutAxis {
 public:
  struct Stretch {
    double first_ms = 0;
    double last_ms = 0;
    float x = 0;
  };

  CutAxis(Events events, float left, float width) {
    for (const ClusterEvent& event : events) {
      if (stretches_.empty() || event.time_ms - stretches_.back().last_ms > kLongPauseMs)
        stretches_.push_back({event.time_ms, event.time_ms});
      stretches_.back().last_ms = event.time_ms;
    }
    const auto cuts = static_cast<float>(stretches_.size() - 1);
    cut_width_ = cuts > 0 ? std::min(52.0F, 0.4F * width / cuts) : 0;
    double total_ms = 0;
    for (const Stretch& stretch : stretches_) total_ms += stretch.last_ms - stretch.first_ms;
    pixels_per_ms_ = (width - (cuts * cut_width_)) / std::max(total_ms, 1.0);
    for (Stretch& stretch : stretches_) {
      stretch.x = left;
      left = end_of(stretch) + cut_width_;
    }
  }

  /// For the time of an event.
  [[nodiscard]] float x_of(double time_ms) const {
    const Stretch& stretch = *std::ranges::lower_bound(stretches_, time_ms, {}, &Stretch::last_ms);
    return stretch.x + static_cast<float>((time_ms - stretch.first_ms) * pixels_per_ms_);
  }
  [[nodiscard]] float end_of(const Stretch& stretch) const { return x_of(stretch.last_ms); }
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  [[nodiscard]] float cut_width() const { return cut_width_; }
  [[nodiscard]] double pixels_per_ms() const { return pixels_per_ms_; }

 private:
  std::vector<Stretch> stretches_;
  float cut_width_ = 0;
  double pixels_per_ms_ = 1;
};

struct Lane {
  const char* name;
  Kind kind;
  Ink ink;
};

bool shows(Rect plot, float x) { return x >= plot.x && x <= plot.right(); }

/// Events within one smallest mark share a bar, which is taller the more they are.
void draw_bars(Sketch& sketch, Rect lane, const CutAxis& axis, Events events, Kind kind, Ink ink) {
  std::map<int, int> counts;
  int most = 0;
  for (const ClusterEvent& event : events) {
    const float x = axis.x_of(event.time_ms);
    if (event.kind != kind || !shows(lane, x)) continue;
    most = std::max(most, ++counts[static_cast<int>((x - lane.x) / kSmallestMark)]);
    if (kind != Kind::error) continue;
    const bool on_left = x > lane.centre().x;
    sketch.text({x + (on_left ? -6.0F : 8.0F), lane.centre().y}, event.code,
                {.ink = ink, .align = on_left ? Align::right : Align::left});
  }
  for (const auto& [slot, count] : counts) {
    const float height = std::round(lane.height * (0.5F + (fraction(count, most) / 2)));
    sketch.add(Box{.rect = {lane.x + (kSmallestMark * static_cast<float>(slot)),
                            lane.bottom() - height, kSmallestMark, height},
                   .ink = ink});
  }
}

std::string fault_name(const ClusterEvent& fault) {
  const std::string node = " " + std::to_string(fault.node);
  switch (fault.kind) {
    case Kind::kill: return "kill" + node;
    case Kind::wipe: return "wipe" + node;
    case Kind::restart: return "restart" + node;
    case Kind::isolate: return "isolate" + node;
    case Kind::slow: return (fault.index > 1 ? "slow" : "restore") + node;
    case Kind::death: return "death of" + node;
    default: return "heal";
  }
}

/// A fault that falls within the label of the one before joins that label.
void draw_faults(Sketch& sketch, Rect plot, const CutAxis& axis, Events events) {
  struct Note {
    float x = 0;
    std::string text;
    Ink ink = Ink::text;
  };
  std::vector<Note> notes;
  for (const ClusterEvent& event : events) {
    const float x = axis.x_of(event.time_ms);
    if (!event.is_fault() || !shows(plot, x)) continue;
    const bool harms = event.is_loss() || (event.kind == Kind::slow && event.index > 1);
    const Ink ink = harms ? Ink::hot : Ink::text;
    const bool joins = !notes.empty() && x < notes.back().x + sketch.measure(notes.back().text) + 6;
    sketch.add(Line{{x, plot.y - (joins ? 1.0F : 14.0F)}, {x, plot.bottom()}, ink, 1.5F, !harms});
    if (joins) {
      notes.back().text += ", " + fault_name(event);
    } else {
      notes.push_back({x, fault_name(event), ink});
    }
  }
  for (const auto& [x, text, ink] : notes) {
    const float room = plot.right() - x - 4;
    const bool on_left = sketch.measure(text) > room && x - plot.x > room;
    sketch.text({x + (on_left ? -4.0F : 4.0F), plot.y - 8}, text,
                {.ink = ink,
                 .align = on_left ? Align::right : Align::left,
                 .most_width = on_left ? x - plot.x : room});
  }
}

/// Each cut says how long it stands for, and each stretch counts time from its own start.
void draw_scale(Sketch& sketch, Rect plot, const CutAxis& axis) {
  const float y = plot.bottom() + 11;
  const std::vector<CutAxis::Stretch>& stretches = axis.stretches();
  for (std::size_t index = 1; index < stretches.size(); index++) {
    const float x = stretches[index].x - (axis.cut_width() / 2);
    if (!shows(plot.grown(-3), x) || axis.cut_width() < 4 * kSmallestMark) continue;
    sketch.add(Box{.rect = {x - 3, plot.y, 6, plot.height}, .ink = Ink::paper});
    for (const float side : {x - 3, x + 3})
      sketch.add(Line{{side, plot.y}, {side, plot.bottom()}, Ink::quiet, 1, true});
    const double seconds = (stretches[index].first_ms - stretches[index - 1].last_ms) / 1000;
    sketch.text({x, y}, format_count(seconds) + " s later", {.align = Align::centre});
  }
  const double step_ms = tick_step_ms(axis.pixels_per_ms());
  for (const CutAxis::Stretch& stretch : stretches) {
    for (int tick = 0; tick * step_ms <= stretch.last_ms - stretch.first_ms; tick++) {
      const float x = stretch.x + static_cast<float>(tick * step_ms * axis.pixels_per_ms());
      if (!shows(plot, x)) continue;
      sketch.add(Line{{x, plot.bottom()}, {x, plot.bottom() + 4}, Ink::quiet});
      sketch.text({x, y}, format_time(tick * step_ms), {.align = Align::centre});
    }
  }
}

}  // namespace

float draw_history(Sketch& sketch, Rect area, const ClusterRecord& record, const Moment& moment) {
  // Keeps the first and the last event off the ends of the lanes.
  constexpr float kInset = 8;
  if (record.events.empty()) {
    return sketch.heading(
        area, "Over time",
        record.now.replicas > 1 ? "nothing yet: write a row, or kill a node" : "no fault so far");
  }
  std::vector<Lane> lanes{{"commits", Kind::commit, Ink::aggregate},
                          {"elected", Kind::elected, Ink::accent},
                          {"errors", Kind::error, Ink::hot}};
  if (record.now.replicas == 1) lanes = {lanes.back()};
  const bool retried = std::ranges::contains(record.events, Kind::retry, &ClusterEvent::kind);
  if (retried) lanes.insert(lanes.end() - 1, {"retries", Kind::retry, Ink::muted});

  const Request& request = sketch.request;
  const Rect plot{area.x + kWorkerColumn, sketch.heading(area, "Over time") + 12,
                  std::max(area.width - kWorkerColumn, 3 * kInset),
                  kLanePitch * static_cast<float>(lanes.size())};
  const CutAxis axis(record.events, plot.x + kInset - request.pan.x,
                     (plot.width * request.zoom) - (2 * kInset));
  sketch.scene.zooms_x = true;
  sketch.scene.most_zoom = 256;
  sketch.scene.zoom_origin = {plot.x, plot.y};
  sketch.scene.overflow_x = plot.width * (request.zoom - 1);

  Rect lane{plot.x, plot.y, plot.width, kLanePitch - 2};
  for (const auto& [name, kind, ink] : lanes) {
    sketch.text({area.x, lane.centre().y}, name);
    sketch.add(Box{.rect = lane, .ink = Ink::panel, .radius = 2});
    draw_bars(sketch, lane, axis, moment.past, kind, ink);
    lane.y += kLanePitch;
  }
  draw_scale(sketch, plot, axis);
  draw_faults(sketch, plot, axis, moment.past);
  if (!moment.fresh.empty()) {
    const float x = axis.x_of(moment.fresh.back().time_ms);
    if (shows(plot, x)) sketch.add(Line{{x, plot.y - 2}, {x, plot.bottom()}, Ink::accent, 2});
  }
  return plot.bottom() + 18;
}

}  // namespace hotshard::canvas
