// One node of the Expressions view, with as much of its name, uses and type as has room.
#include <algorithm>
#include <cctype>

#include "canvas/layout/expressions.h"
#include "canvas/model/format.h"

namespace hotshard::canvas {
namespace {

constexpr float kPadding = 7;
constexpr float kGap = 6;

struct PillText {
  std::string name;
  std::string uses;
  std::string type;
  float width = 0;
};

std::string operand_name(const Expression& operand) {
  if (operand.arguments.empty()) return operand.label;
  return operand.alias.empty() ? "…" : operand.alias;
}

/// What does not fit is left out: first the type, then the long form of the name, then the uses.
PillText fit_text(const Sketch& sketch, int index, float room, bool with_type) {
  const std::vector<Expression>& expressions = sketch.profile.expressions;
  const Expression& expression = expressions[index];
  const bool is_named = !expression.alias.empty() && expression.alias != expression.label;
  std::string name = expression.label;
  if (is_infix(expression)) {
    name = operand_name(expressions[expression.arguments[0]]) + " " + name + " " +
           operand_name(expressions[expression.arguments[1]]);
  }
  if (is_named) name = expression.alias + " = " + name;
  const std::string& short_name = is_named ? expression.alias : expression.label;
  const bool is_copy = sketch.request.unfolded;
  const std::string uses =
      expression.uses > 1 && !is_copy ? "×" + format_count(expression.uses) : "";
  const std::string type = with_type && !is_copy ? expression.type : "";
  PillText text;
  for (const PillText& choice : {PillText{name, uses, type}, PillText{name, uses, ""},
                                 PillText{short_name, uses, ""}, PillText{short_name, "", ""}}) {
    text = choice;
    text.width = (2 * kPadding) - kGap;
    for (const std::string* part : {&text.name, &text.uses, &text.type})
      text.width += part->empty() ? 0 : sketch.measure(*part) + kGap;
    if (text.width <= room + 0.5F) break;
  }
  return text;
}

}  // namespace

bool is_infix(const Expression& expression) {
  return expression.arguments.size() == 2 && !expression.label.empty() &&
         std::ispunct(static_cast<unsigned char>(expression.label[0])) != 0;
}

float pill_width(const Sketch& sketch, int index, float room, bool with_type) {
  return room < kNarrowestPill
             ? room
             : std::clamp(fit_text(sketch, index, room, with_type).width, kNarrowestPill, room);
}

void draw_expression(Sketch& sketch, Rect rect, int index, float opacity) {
  const bool is_shared = sketch.profile.expressions[index].uses > 1;
  const bool is_selected = index == sketch.request.selected_expression;
  if (rect.height < kLowestPill || rect.width < kNarrowestPill) {
    const Ink ink = is_shared ? Ink::accent : Ink::quiet;
    sketch.add(Box{rect, is_selected ? Ink::text : ink, opacity, rect.height > 6 ? 3.0F : 0.0F});
    return;
  }
  sketch.add(Box{.rect = rect, .ink = Ink::paper, .radius = 6});
  sketch.add(
      Box{rect, is_shared ? Ink::accent : Ink::rule, opacity * (is_shared ? 0.2F : 0.5F), 6});
  if (is_shared || is_selected)
    sketch.add(
        Box{rect, is_selected ? Ink::text : Ink::accent, opacity, 6, is_selected ? 2.5F : 1.25F});
  if (opacity < 1) return;

  const PillText text = fit_text(sketch, index, rect.width, true);
  const float y = rect.centre().y;
  if (text.uses.empty() && text.type.empty()) {
    sketch.text(rect.centre(), text.name, {Font::small, Ink::text, Align::centre, rect.width - 2});
    return;
  }
  const float right = rect.right() - kPadding;
  sketch.text({rect.x + kPadding, y}, text.name, {.ink = Ink::text});
  sketch.text({right, y}, text.uses, {.ink = Ink::accent, .align = Align::right});
  sketch.text({right - (text.uses.empty() ? 0 : sketch.measure(text.uses) + kGap), y}, text.type,
              {.align = Align::right});
}

}  // namespace hotshard::canvas
