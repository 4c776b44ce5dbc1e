package dev.warpline.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.warpline.report.output.Terminal;
import dev.warpline.system.Platform;
import dev.warpline.system.Problem;
import dev.warpline.view.endpoints.ReportRows;
import dev.warpline.view.endpoints.Request;
import dev.warpline.view.endpoints.SqlBox;
import dev.warpline.view.endpoints.ViewedTrace;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves the page at {@code /TOKEN/}, and the endpoints at {@code /TOKEN/NAME}. */
public final class Server implements AutoCloseable {
    private static final int MAX_REQUEST_BYTES = 1 << 20;
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String JSON = "application/json";

    private final Api api;
    private final Page page = new Page();
    private final Access access;
    private final HttpServer http;
    private final ExecutorService threads =
            Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
    private final String host;

    /** @param port 0 for any that is free */
    public Server(Api api, String address, int port) throws IOException {
        this.api = api;
        // Without it, a small response waits 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            InetAddress bound = InetAddress.getByName(address);
            host = bound.isAnyLocalAddress()
                    ? Platform.hostName()
                    : address.contains(":") ? "[" + address + "]" : address;
            http = HttpServer.create(new InetSocketAddress(bound, port), 0);
        } catch (BindException | UnknownHostException e) {
            throw new Problem(
                    "The viewer can't listen on " + address + (port == 0 ? "" : ", port " + port) + ": "
                            + e.getMessage() + ".",
                    "Choose another --port or --host, or leave them out.",
                    e);
        }
        access = new Access(host);
        http.setExecutor(threads);
        http.createContext("/", this::handle);
        http.start();
    }

    public int port() {
        return http.getAddress().getPort();
    }

    public boolean isLoopback() {
        return http.getAddress().getAddress().isLoopbackAddress();
    }

    public String url() {
        return "http://" + host + ":" + port() + "/" + access.token + "/";
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdown();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Security-Policy", page.policy() + "; frame-ancestors 'none'");
            headers.set("Cross-Origin-Resource-Policy", "same-origin");
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Referrer-Policy", "same-origin");
            headers.set("Cache-Control", "no-store");
            String[] path = Objects.requireNonNullElse(exchange.getRequestURI().getRawPath(), "")
                    .split("/", 3);
            String refusal = access.refusal(path.length > 1 ? path[1] : "", exchange.getRequestHeaders());
            if (refusal != null) {
                send(exchange, 403, TEXT, (refusal + "\n").getBytes(UTF_8));
            } else if (path.length == 2) {
                headers.set("Location", "/" + access.token + "/");
                exchange.sendResponseHeaders(302, -1);
            } else if (path[2].isEmpty()) {
                send(exchange, 200, "text/html; charset=utf-8", page.html(""));
            } else {
                respond(exchange, path[2]);
            }
        }
    }

    private void respond(HttpExchange exchange, String name) throws IOException {
        try {
            Request request = Request.parse(name, form(exchange));
            if (name.equals("csv")) {
                download(exchange, request);
            } else {
                boolean isPicture = name.equals("picture") || name.equals("hits");
                send(exchange, 200, isPicture ? "application/octet-stream" : JSON, api.respond(request));
            }
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError failure) {
            if (System.getenv("WARPLINE_DEBUG") != null) {
                failure.printStackTrace();
            }
            send(exchange, failure instanceof Problem ? 400 : 500, JSON, Json.of(Api.Failure.of(failure)));
        }
    }

    private static String form(HttpExchange exchange) throws IOException {
        if (!exchange.getRequestMethod().equals("POST")) {
            return Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
        }
        byte[] body = exchange.getRequestBody().readNBytes(MAX_REQUEST_BYTES + 1);
        if (body.length > MAX_REQUEST_BYTES) {
            throw new Problem("The request is longer than 1 MB.", "Send a shorter one.");
        }
        return new String(body, UTF_8);
    }

    /** Through a file, so that a failure is an error and not a download that ends early. */
    private void download(HttpExchange exchange, Request request) throws IOException {
        ViewedTrace trace = api.trace(request);
        Path file = Files.createTempFile("warpline-", ".csv");
        try {
            try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
                if (request.has("query")) {
                    SqlBox.csv(trace, request, new Terminal(out, 0, false));
                } else {
                    ReportRows.csv(trace, request, new Terminal(out, 0, false));
                }
                if (out.checkError()) {
                    throw new Problem(
                            "The CSV file could not be written.", "Make room in the folder for temporary files.");
                }
            }
            exchange.getResponseHeaders().set("Content-Type", "text/csv; charset=utf-8");
            exchange.sendResponseHeaders(200, Files.size(file));
            Files.copy(file, exchange.getResponseBody());
        } finally {
            Files.delete(file);
        }
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }
}
