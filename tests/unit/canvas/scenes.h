// Laying out a view without a font, and asking what its scene shows.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "canvas/layout/view.h"

namespace hotshard::canvas {

inline float measure(std::string_view text, Font font) {
  const auto letters = std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
  return static_cast<float>(letters) * line_height(font) * 0.44F;
}

inline Request request_for(View view, float width = 720, float height = 4000) {
  return {.view = view, .width = width, .height = height, .measure = measure};
}

inline bool says(const Scene& scene, std::string_view text) {
  return std::ranges::any_of(scene.labels,
                             [&](const Label& label) { return label.text.contains(text); });
}

/// In any of its sentences, of which the picture has room for only the first.
inline bool finds(const Scene& scene, std::string_view text) {
  return std::ranges::any_of(scene.findings,
                             [&](const std::string& finding) { return finding.contains(text); });
}

template <class Kind>
std::vector<Kind> marks_of(const Scene& scene) {
  std::vector<Kind> marks;
  for (const Mark& mark : scene.marks) {
    if (const Kind* wanted = std::get_if<Kind>(&mark)) marks.push_back(*wanted);
  }
  return marks;
}

inline void expect_readable(const Scene& scene, const Request& request) {
  for (std::size_t index = 0; index < scene.labels.size(); index++) {
    const Label& label = scene.labels[index];
    EXPECT_TRUE(label.rect.x >= 0 && label.rect.right() <= request.width) << label.text;
    for (const Label& other : std::span(scene.labels).first(index)) {
      ASSERT_FALSE(label.rect.grown(-1).overlaps(other.rect.grown(-1)))
          << label.text << " / " << other.text;
    }
  }
  for (const Box& box : marks_of<Box>(scene))
    ASSERT_GE(std::max(box.rect.width, box.rect.height), kSmallestMark - 0.01F);
  EXPECT_LT(scene.marks.size(), 8000U);
}

}  // namespace hotshard::canvas
