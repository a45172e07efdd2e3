/* hiredis does the handshake and the traffic. The sessions are set up here, because those that
 * hiredis makes do not check whose certificate it is: any from a trusted authority would pass. */
#include "backends/tls/tls.h"

#include "common/memory.h"
#include "common/messages.h"

#include <hiredis/hiredis.h>
#include <hiredis/hiredis_ssl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <stdio.h>
#include <stdlib.h>

struct tls {
    SSL_CTX *context;
};

static const char *path_in(const char *variable) {
    const char *path = getenv(variable);
    return path && path[0] ? path : NULL;
}

static void require_loaded(int result, const char *variable, const char *path) {
    if (result == 1)
        return;
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    die("%s: cannot use %s: %s", variable, path, reason ? reason : "it cannot be read");
}

static void load_authorities(SSL_CTX *context) {
    const char *path = path_in("BITSIFT_REDIS_CACERT");
    if (path)
        require_loaded(SSL_CTX_load_verify_locations(context, path, NULL), "BITSIFT_REDIS_CACERT",
                       path);
    else
        SSL_CTX_set_default_verify_paths(context);
}

static void load_own_certificate(SSL_CTX *context) {
    const char *certificate = path_in("BITSIFT_REDIS_CERT"),
               *key = path_in("BITSIFT_REDIS_CERT_KEY");
    if (key && !certificate)
        die("BITSIFT_REDIS_CERT_KEY needs BITSIFT_REDIS_CERT");
    if (!certificate)
        return;
    require_loaded(SSL_CTX_use_certificate_chain_file(context, certificate), "BITSIFT_REDIS_CERT",
                   certificate);
    int result = SSL_CTX_use_PrivateKey_file(context, key ? key : certificate, SSL_FILETYPE_PEM);
    if (result != 1 && !key)
        die("BITSIFT_REDIS_CERT: %s does not have its private key; name that file in "
            "BITSIFT_REDIS_CERT_KEY",
            certificate);
    require_loaded(result, "BITSIFT_REDIS_CERT_KEY", key);
}

static void free_context(void *context) {
    SSL_CTX_free(context);
}

struct tls *open_tls(void) {
    struct tls *tls = allocate_zeroed(sizeof *tls);
    tls->context = hold(SSL_CTX_new(TLS_client_method()), free_context);
    if (!tls->context || !SSL_CTX_set_min_proto_version(tls->context, TLS1_2_VERSION))
        die("cannot start OpenSSL");
    SSL_CTX_set_verify(tls->context, SSL_VERIFY_PEER, NULL);
    load_authorities(tls->context);
    load_own_certificate(tls->context);
    return tls;
}

/* Only a name is also sent to the server, as TLS has no place for an IP address. */
static bool expect_host(SSL *session, const char *host) {
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) ||
           (SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host));
}

bool start_tls(struct tls *tls, redisContext *link, const char *host, struct phrase *cause) {
    SSL *session = SSL_new(tls->context);
    if (!session || !expect_host(session, host)) {
        SSL_free(session);
        die("%s: cannot start a TLS session with this host", host);
    }
    if (redisInitiateSSL(link, session) == REDIS_OK)
        return true; /* the connection now owns the session */
    long verdict = SSL_get_verify_result(session);
    bool is_other_host =
        verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH;
    cause->text[0] = '\0';
    if (verdict != X509_V_OK)
        snprintf(cause->text, sizeof cause->text, "the server's certificate is refused: %s; %s",
                 X509_verify_cert_error_string(verdict),
                 is_other_host ? "use a host name that it has"
                               : "BITSIFT_REDIS_CACERT names the authorities to trust");
    SSL_free(session);
    return false;
}
