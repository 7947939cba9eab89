#include "canvas/layout/sketch.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "canvas/model/format.h"

namespace hotshard::canvas {

std::size_t Sketch::fitting_length(std::string_view text, Font font, float width) const {
  float used = 0;
  std::size_t length = 0;
  while (length < text.size()) {
    std::size_t next = length + 1;
    while (next < text.size() && (static_cast<unsigned char>(text[next]) & 0xC0U) == 0x80U) next++;
    used += measure(text.substr(length, next - length), font);
    if (used > width) break;
    length = next;
  }
  return length;
}

void Sketch::arrow(Point from, Point to, Ink ink) {
  constexpr float kWidth = 1.25F;
  constexpr float kBarbLength = 6;
  constexpr float kBarbAngle = 0.5F;
  add(Line{from, to, ink, kWidth});
  const float back = std::atan2(from.y - to.y, from.x - to.x);
  for (const float angle : {back - kBarbAngle, back + kBarbAngle}) {
    const Point tip{to.x + (kBarbLength * std::cos(angle)), to.y + (kBarbLength * std::sin(angle))};
    add(Line{to, tip, ink, kWidth});
  }
}

bool Sketch::text(Point at, std::string_view text, TextStyle style) {
  const float height = line_height(style.font);
  if (text.empty() || !in_sight(at.y - height, at.y + height)) return false;
  std::string shown(text);
  std::ranges::replace_if(shown, [](char letter) { return letter >= 0 && letter < ' '; }, ' ');
  const float most_width = std::min(style.most_width, request.width);
  if (measure(shown, style.font) > most_width + 0.01F) {
    constexpr std::size_t kShortestUseful = 3;
    const std::size_t length =
        fitting_length(shown, style.font, most_width - measure("…", style.font));
    if (length < kShortestUseful) return false;
    shown.resize(length);
    shown += "…";
  }
  const float width = measure(shown, style.font);
  const float x = at.x - (width * static_cast<float>(style.align) / 2);
  const Rect rect{std::round(x), std::round(at.y - (height / 2)), width, height};
  if (rect.x < 0 || rect.right() > request.width - kScrollbarWidth) return false;
  const Rect spaced{rect.x - 2, rect.y + 1, rect.width + 4, rect.height - 2};
  if (std::ranges::any_of(scene.labels,
                          [&](const Label& other) { return other.rect.overlaps(spaced); }))
    return false;
  scene.labels.push_back({rect, std::move(shown), style.font, style.ink});
  return true;
}

float Sketch::paragraph(Rect area, std::string_view text, TextStyle style) {
  const float pitch = line_height(style.font) + 2;
  const float x = area.x + (area.width * static_cast<float>(style.align) / 2);
  float y = area.y;
  while (!text.empty()) {
    std::size_t length = fitting_length(text, style.font, area.width);
    if (length == 0) break;
    if (const std::size_t space = text.rfind(' ', length);
        length < text.size() && space != std::string_view::npos && space > 0) {
      length = space;
    }
    this->text({x, y + (pitch / 2)}, text.substr(0, length), style);
    text.remove_prefix(length);
    if (text.starts_with(' ')) text.remove_prefix(1);
    y += pitch;
  }
  return y;
}

float Sketch::heading(Rect area, std::string_view title, std::string_view note) {
  const float note_x = area.x + measure(title, Font::strong) + 8;
  const float below = paragraph(area, title, {.font = Font::strong, .ink = Ink::text});
  if (note_x + measure(note) > area.right())
    return paragraph({area.x, below, area.width, 0}, note) + 4;
  text({note_x, area.y + 9}, note);
  return below + 4;
}

float Sketch::legend(Rect area, std::span<const LegendEntry> entries) {
  constexpr float kPitch = 17;
  constexpr float kKeyWidth = 16;
  Point at{area.x, area.y + (kPitch / 2)};
  for (const LegendEntry& entry : entries) {
    const float width = kKeyWidth + measure(entry.name);
    if (at.x > area.x && at.x + width > area.right()) at = {area.x, at.y + kPitch};
    if (entry.shape == LegendEntry::Shape::swatch) {
      add(Box{.rect = {at.x, at.y - 5, 11, 10}, .ink = entry.ink, .radius = 2});
    } else if (entry.shape == LegendEntry::Shape::tick) {
      add(Line{{at.x + 9, at.y - 6}, {at.x + 9, at.y + 6}, entry.ink, 2});
    } else {
      add(Line{at, {at.x + 12, at.y}, entry.ink, 2, entry.shape == LegendEntry::Shape::dashes});
    }
    text({at.x + kKeyWidth, at.y}, entry.name);
    at.x += width + 12;
  }
  return at.y + (kPitch / 2);
}

float Sketch::headline(Sentences findings, bool has_cause) {
  scene.findings = std::move(findings);
  float y = paragraph(page(12), scene.findings.front(), {.font = Font::headline, .ink = Ink::text});
  if (has_cause && scene.findings.size() > 1)
    y = paragraph(page(y + 1), scene.findings[1], {.font = Font::strong, .ink = Ink::hot});
  return y + 8;
}

double Sketch::replay_time() {
  constexpr int kTimeSteps = 100;
  scene.steps = kTimeSteps;
  if (request.step < 0 || request.step >= kTimeSteps) {
    scene.caption = format_time(end_of_run_ms(profile));
    return std::numeric_limits<double>::infinity();
  }
  const double time_ms = request.scales.time_ms * request.step / kTimeSteps;
  scene.caption = format_time(time_ms);
  return time_ms;
}

float fraction(double value, double whole) {
  return whole > 0 ? static_cast<float>(std::clamp(value / whole, 0.0, 1.0)) : 0;
}

double tick_step_ms(double pixels_per_ms) {
  constexpr double kTickSpacing = 64;
  const double least_ms = kTickSpacing / pixels_per_ms;
  double step_ms = std::pow(10, std::floor(std::log10(least_ms)));
  for (const double factor : {2.0, 2.5, 2.0}) {
    if (step_ms < least_ms) step_ms *= factor;
  }
  return step_ms;
}

Ink ink_of(const Operator& op) {
  if (is_motion(op.kind)) return Ink::motion;
  switch (op.kind) {
    case OperatorKind::scan:
    case OperatorKind::shared_scan: return Ink::scan;
    case OperatorKind::hash_join: return Ink::join;
    case OperatorKind::aggregate: return Ink::aggregate;
    case OperatorKind::sort:
    case OperatorKind::window: return Ink::sort;
    default: return Ink::quiet;
  }
}

std::vector<LegendEntry> operator_legend(const Profile& profile) {
  std::vector<LegendEntry> entries{{"scan", Ink::scan},           {"join", Ink::join},
                                   {"aggregate", Ink::aggregate}, {"sort, window", Ink::sort},
                                   {"motion", Ink::motion},       {"other", Ink::quiet}};
  std::erase_if(entries, [&](const LegendEntry& entry) {
    return std::ranges::none_of(profile.operators,
                                [&](const Operator& op) { return ink_of(op) == entry.ink; });
  });
  return entries;
}

}  // namespace hotshard::canvas
