"""WordPress on a MariaDB of its own, which listens on no port."""

import os
from xml.etree import ElementTree

from tests.apps.apache import USER, ApacheApp
from tests.apps.app import copy_tree, run, write_files
from tests.optional import installed, program

CONFIG = """<?php
const DB_NAME = 'blog', DB_USER = 'blog', DB_PASSWORD = '', DB_CHARSET = 'utf8mb4';
const DB_HOST = 'localhost:{socket}';
const WP_HOME = '{origin}', WP_SITEURL = '{origin}', WP_DEFAULT_THEME = 'twentytwentyone';
const WP_HTTP_BLOCK_EXTERNAL = true, DISABLE_WP_CRON = true, AUTOMATIC_UPDATER_DISABLED = true;
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
ISOLATION = """<?php
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site has no network.'));
add_filter('pre_wp_mail', '__return_true');
add_filter('flush_rewrite_rules_hard', '__return_false');  // or a mere view writes .htaccess
add_filter('pre_option_show_avatars', '__return_zero');
remove_action('wp_head', 'wp_resource_hints', 2);
"""
INSTALL = """
require_once ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Blog', $argv[1], 'admin@example.test', true, '', $argv[2]);
update_option('permalink_structure', '/%year%/%monthnum%/%postname%/');
"""
FILL = """
require_once ABSPATH . 'wp-admin/includes/plugin.php';
wp_insert_user(['user_login' => 'writer', 'user_pass' => 'unused', 'role' => 'author']);
foreach (range(1, 12) as $month) {
    $post = wp_insert_post([
        'post_title' => "Post $month",
        'post_content' => "<p>The story of month $month.</p>"
            . '<img src="/wp-includes/images/w-logo-blue.png" alt="A logo">',
        'post_date' => date('Y-m-d H:i:s', mktime(9, 0, 0, $month, 15, 2024)),
        'post_status' => 'publish',
        'tags_input' => ['topic' . $month % 3],
    ]);
    foreach (['approved' => 1, 'also approved' => 1, 'waiting' => 0] as $text => $approved) {
        wp_insert_comment([
            'comment_post_ID' => $post,
            'comment_author' => 'A reader',
            'comment_content' => "A comment on month $month, $text.",
            'comment_approved' => $approved,
        ]);
    }
}
activate_plugin('active.php');
flush_rewrite_rules(false);
"""
# Opening the dashboard or the editor makes an empty auto-draft, which no reader ever sees.
SNAPSHOT_QUERIES = {
    "posts": "SELECT ID, post_type, post_status, post_title, post_content FROM wp_posts"
    " WHERE post_status != 'auto-draft' AND post_type IN ('post', 'page', 'attachment') ORDER BY 1",
    "comments": "SELECT comment_ID, comment_approved, comment_content FROM wp_comments ORDER BY 1",
    "users": "SELECT ID, user_login, user_pass, meta_value FROM wp_users JOIN wp_usermeta"
    " ON user_id = ID AND meta_key = 'wp_capabilities' ORDER BY 1",
    "plugins": "SELECT option_name, option_value FROM wp_options"
    " WHERE option_name IN ('active_plugins', 'auto_update_plugins', 'stylesheet') ORDER BY 1",
}


class WordPress(ApacheApp):
    """13 posts with comments, two users, and both an active and an inactive plugin.

    `posts` maps the id of each published post to its URL.
    """

    user = "admin"
    password = "only-for-tests"

    @property
    def login(self):
        """The keywords that log a crawl in."""
        fields = {"log": self.user, "pwd": self.password}
        return {"login": self.url("/wp-login.php"), "login_field": fields}

    @property
    def login_arguments(self):
        """The same for the command line."""
        fields = "--login-field", f"log={self.user}", "--login-field", f"pwd={self.password}"
        return ["--login", self.url("/wp-login.php"), *fields]

    def snapshot(self):
        """The rows of the posts, comments, users and plugins, for comparing before and after."""
        return {name: self.query(query) for name, query in SNAPSHOT_QUERIES.items()}

    def query(self, sql):
        rows = ElementTree.fromstring(self._sql(sql, "--xml", "blog"))
        return [{field.get("name"): field.text for field in row} for row in rows]

    def edit_post(self, post_id, content):
        """Give a post new HTML, as its editor would."""
        code = "wp_update_post(wp_slash(['ID' => (int) $argv[1], 'post_content' => $argv[2]]));"
        self._php(code, str(post_id), content)

    def reset(self):
        """Put the database back as it was at the start."""
        self._sql(self._dump, "blog")
        self.forget_requests()

    def _start(self):
        self._root, self._socket = self.folder / "www", self.folder / "db" / "socket"
        source = installed("/usr/share/wordpress", "wordpress")
        installed(source / "wp-content/themes/twentytwentyone", "wordpress-theme-twentytwentyone")
        copy_tree(source, self._root, ".htaccess", "akismet")
        files = {
            "wp-config.php": CONFIG.format(socket=self._socket, origin=self.origin),
            "wp-content/mu-plugins/isolation.php": ISOLATION,
            "wp-content/plugins/active.php": "<?php /* Plugin Name: Active */",
            "wp-content/plugins/inactive.php": "<?php /* Plugin Name: Inactive */",
        }
        write_files(self._root, files)
        self._start_database()
        self._php(INSTALL, self.user, self.password, before="const WP_INSTALLING = true;")
        listing = (
            "foreach (get_posts('numberposts=-1') as $p) echo $p->ID, ' ', get_permalink($p), ' ';"
        )
        words = self._php(FILL + listing).split()
        self.posts = dict(sorted(zip(map(int, words[::2]), words[1::2], strict=True)))
        self._dump = run(program("mariadb-dump", "mariadb-client"), *self._connection(), "blog")
        fallback = f"<Directory {self._root}>", "FallbackResource /index.php", "</Directory>"
        self._serve(self._root, fallback, php=True)

    def _start_database(self):
        server, data = program("mariadbd", "mariadb-server"), self._socket.parent
        data.mkdir()
        as_user = []
        if os.geteuid() == 0:
            run("chown", f"{USER}:", data)
            as_user = [f"--user={USER}"]
        # With no accounts, the server needs none of the system tables that are slow to make.
        options = "--skip-grant-tables", "--skip-networking", "--skip-innodb"
        places = f"--datadir={data}", f"--tmpdir={data}", f"--socket={self._socket}"
        command = [server, "--no-defaults", *as_user, *options, *places]
        self._launch([*command, "--default-storage-engine=MyISAM"], self._socket)
        self._sql("CREATE DATABASE blog", "--wait")

    def _connection(self):
        return "--no-defaults", f"--socket={self._socket}", "--default-character-set=utf8mb4"

    def _sql(self, statements, *options):
        client = program("mariadb", "mariadb-client")
        return run(client, *self._connection(), *options, input=statements)

    def _php(self, code, *arguments, before=""):
        """Run code inside WordPress, as its administrator."""
        code = (
            f"{before} require 'wp-load.php'; {'' if before else 'wp_set_current_user(1);'} {code}"
        )
        php = program("php", "php-cli"), "-c", self._php_settings()
        return run(*php, "-r", code, "--", *arguments, cwd=self._root)
