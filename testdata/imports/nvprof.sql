CREATE TABLE StringTable(_id_ INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringTable VALUES (1, '_Z4blurPf'), (2, 'outer'), (3, 'inner');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(cbid, start, end, processId, threadId, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (211, 110, 120, 9, -2, 5), (165, 130, 400, 9, -2, 6);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, gridX, correlationId, name);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (200, 390, 0, 7, 4, 5, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY2(copyKind, bytes, start, end, deviceId, streamId);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY2 VALUES (10, 64, 500, 510, 0, 7);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER(flags, timestamp, id, objectId, name);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (2, 100, 1, x'09000000feffffff', 2), (2, 105, 2, x'09000000feffffff', 3),
  (4, 125, 2, x'09000000feffffff', 0), (4, 600, 1, x'09000000feffffff', 0);
