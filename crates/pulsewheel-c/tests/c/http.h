// A client for a console that the test has started, which keeps the game going while it waits.
#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define TOKEN "a-token-for-the-tests"

static int port;
static char response[1 << 18];

static inline void start_console(const char *address, const char *captures) {
    pw_console_config console = {.address = address, .token = TOKEN, .captures = captures};
    const char *url;
    OK(pw_start_console(game, &console, &url));
    CHECK(sscanf(url, "http://127.0.0.1:%d/", &port) == 1 && strstr(url, "#token=" TOKEN));
}

// Returns the open connection.
static inline int send_request(const char *method_and_path, const char *json) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    CHECK(connection >= 0 && !connect(connection, (struct sockaddr *)&address, sizeof address));
    CHECK(dprintf(connection,
                  "%s HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\nAuthorization: Bearer " TOKEN "\r\n"
                  "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                  method_and_path, strlen(json), json) > 0);
    return connection;
}

static inline const char *request(const char *method_and_path, const char *json, void (*meanwhile)(void)) {
    struct pollfd connection = {.fd = send_request(method_and_path, json), .events = POLLIN};
    size_t used = 0;
    for (ssize_t got = 1; got > 0;) {
        do meanwhile();
        while (poll(&connection, 1, 20) == 0);
        CHECK((got = read(connection.fd, response + used, sizeof response - 1 - used)) >= 0);
        used += (size_t)got;
    }
    response[used] = 0;
    close(connection.fd);
    return response;
}

// Asks until the answer has `part`.
static inline void await(const char *method_and_path, const char *part, void (*meanwhile)(void)) {
    for (int tries = 0; !strstr(request(method_and_path, "", meanwhile), part); tries++) {
        if (tries == 600) fail(method_and_path, 0, response);
        poll(NULL, 0, 100);
    }
}
