// The native half of api/java. Text comes as UTF-8 bytes that end in NUL.
#include "api/api.h"

#include <jni.h>
#include <string.h>

// The same order as Warpline.java's constants.
static void (*const ACTIONS[])(const char *) = {warpline_api_push, warpline_api_pop, warpline_api_start,
                                                warpline_api_stop};

OS_EXPORT void Java_dev_warpline_api_Warpline_act(JNIEnv *java, jclass unused, jint action, jbyteArray text) {
    (void)unused;
    jbyte *bytes = (*java)->GetByteArrayElements(java, text, NULL);
    if (bytes) {
        ACTIONS[action]((const char *)bytes);
        (*java)->ReleaseByteArrayElements(java, text, bytes, JNI_ABORT);
    }
}

// The texts are the installation's folder and the settings. Returns null, or what went wrong.
OS_EXPORT jbyteArray Java_dev_warpline_api_Warpline_apply(JNIEnv *java, jclass unused, jbyteArray texts) {
    (void)unused;
    jbyte *bytes = (*java)->GetByteArrayElements(java, texts, NULL);
    if (!bytes) {
        return NULL; // with an OutOfMemoryError on its way
    }
    const char *home = (const char *)bytes;
    const char *end = home + (*java)->GetArrayLength(java, texts);
    const char *next = home + strlen(home) + 1;
    const char *settings[MAX_SETTINGS + 1] = {0};
    char message[MAX_MESSAGE] = "warpline: configure takes at most 256 settings. Put the rest in warpline.toml.";
    for (int i = 0; i < MAX_SETTINGS && next < end; i++, next += strlen(next) + 1) {
        settings[i] = next;
    }
    bool applied = next == end && api_configure(home, settings, message);
    (*java)->ReleaseByteArrayElements(java, texts, bytes, JNI_ABORT);
    jbyteArray reason = applied ? NULL : (*java)->NewByteArray(java, (jsize)strlen(message));
    if (reason) {
        (*java)->SetByteArrayRegion(java, reason, 0, (jsize)strlen(message), (const jbyte *)message);
    }
    return reason;
}
