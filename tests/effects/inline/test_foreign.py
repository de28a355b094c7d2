# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    ruby -e '%w[build notes].each { |d| FileUtils.rm_rf(d) }'
    ruby -e 'dir = "data"; FileUtils.rm_r dir'
    ruby -e 'FileUtils.rm_rf(File.join(Dir.home, "Documents"))'
    ruby -e 'File.open("config/prod/app.yml", "a") { |f| f.puts "a: 1" }'
    ruby -e 'text = File.read(".env"); puts text'
    ruby -e '`git reset --hard`'
    ruby -e 'system("rm", "-rf", "src")'
    ruby -e 'FileUtils.mv("generated/client.py", "a.py")'
    perl -e 'unlink glob "data/*"'
    perl -e 'open(my $f, "<", ".env"); print while <$f>'
    perl -e 'open(F, ">>config/prod/app.yml"); print F "a"'
    php -r 'file_put_contents(getenv("HOME") . "/.bashrc", "");'
    php -r '$db = new PDO("sqlite:data/local.db"); $db->exec("DELETE FROM orders");'
    Rscript -e 'file.remove(list.files("data", full.names = TRUE))'
    Rscript -e 'write.csv(mtcars, "generated/cars.csv")'
    Rscript -e 'readLines(".env")'
    julia -e 'println(read(".env", String))'
    elixir -e 'File.write!("tenter.toml", "")'
    lua -e 'os.execute("rm -rf notes")'
    rails runner 'ActiveRecord::Base.connection.execute("TRUNCATE orders")'
    php artisan tinker --execute='DB::table("orders")->delete();'
    rails runner 'User.all.destroy_all'
    mix run -e 'Shop.Repo.delete_all(Shop.Order)'
""")
def test_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    ruby -e 'FileUtils.rm_rf(["build", "dist"]); puts "src"'
    ruby -e 'puts "FileUtils.rm_rf(src)"; h = {"src" => 1}; h.delete("src")'
    ruby -e 'puts File.readlines(".env").size; puts File.read("README.md")'
    ruby -e 'require "dotenv"; Dotenv.load(".env"); puts "loaded"'
    ruby -e 'dir = Dir.mktmpdir; FileUtils.cp_r("src", dir); FileUtils.rm_rf(dir)'
    ruby -e 'File.write("/tmp/a.txt", File.read("config/prod/app.yml"))'
    perl -e 'print "unlink src"'
    php -r 'echo json_encode(["a" => "drop table orders"]);'
    php -r '$db = new PDO("sqlite::memory:"); $db->exec("DROP TABLE IF EXISTS a");'
    Rscript -e 'data <- read.csv("data/survey.csv"); summary(data); rm(data)'
    Rscript -e 'x <- readLines(".env"); length(x)'
    julia -e 'rm("build"; recursive=true)'
    rails runner 'user.orders.destroy_all'
    go run ./cmd/shop && go test ./...
    php artisan tinker --execute='DB::table("orders")->where("id", 1)->delete();'
""")
def test_passes(shop, text):
    assert_passes(shop.bash(text))
