#include "device/stream.h"

#include "ir/print.h"

void stream_explain(Stream *stream, const Plan *plan, Choice choice, const char *format, ...) {
    Text text = {0};
    text_add(&text, "loop %s on %s: ", SHAPE_TEXT(&plan->loop), DEVICE_TEXT(stream->device));
    va_list values;
    va_start(values, format);
    text_add_list(&text, format, values);
    va_end(values);
    text_add(&text, "\n");
    plan_print(plan, choice, &text);
    stream->explanation.failed |= stream->explains && text.failed;
    if (stream->explains && !text.failed)
        text_add(&stream->explanation, "%s", text.data);
    if (stream->logs && !text.failed)
        os_warn("%.*s", (int)text.length - 1, text.data);
    text_clear(&text);
}
